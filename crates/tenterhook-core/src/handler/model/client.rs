//! The built-in model client: sends a request to Anthropic's API or OpenAI's, and tries again after a passing error.

use std::time::{Duration, Instant};

use reqwest::header::{CONTENT_TYPE, HeaderMap};
use reqwest::{RequestBuilder, StatusCode};

use super::service::{Api, Service};
use super::{anthropic, openai};
use crate::base::{json, limits};
use crate::handler::{Context, Failure, web};
use crate::supplied::model::{Answer, Request};
use crate::verdict::FailureKind;

/// The pause before each further try. Both services' own clients try twice more, after about this long.
const PAUSES: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(1)];
const MAX_TOKENS: u32 = 4096;
/// The largest response. A text at the limit must fit with its escapes.
const MAX_RESPONSE: usize = 4 * limits::OUTPUT;

/// Why one try brought no response to read an answer from.
enum Error {
    Connection(reqwest::Error),
    Refused { status: StatusCode, headers: HeaderMap, body: String },
    TooLarge,
}

pub async fn answer(request: Request, context: Context<'_, '_>) -> Result<Answer, Failure> {
    let service = Service::choose(request.model.as_deref(), |name| context.var(name)).map_err(Failure::not_started)?;
    let body = match service.api {
        Api::Anthropic => anthropic::request_body(&request, &service.model, MAX_TOKENS),
        Api::OpenAi => openai::request_body(&request, &service.model, MAX_TOKENS),
    };
    let response = post_with_retries(&service, body.to_string(), context).await?;
    let answer = json::parse(&response).ok().and_then(match service.api {
        Api::Anthropic => anthropic::read_answer,
        Api::OpenAi => openai::read_answer,
    });
    answer.ok_or_else(|| {
        Failure::new(FailureKind::InvalidOutput, "failed: the model's server did not answer in the API's format")
    })
}

async fn post_with_retries(service: &Service, body: String, context: Context<'_, '_>) -> Result<String, Failure> {
    let url =
        web::address(&service.url).map_err(|cause| Failure::not_started(format!("the model's address: {cause}")))?;
    let client = web::client(&url, context).map_err(Failure::not_started)?;
    let started = Instant::now();
    let mut pauses = PAUSES.into_iter();
    loop {
        let mut post = client.post(url.clone()).header(CONTENT_TYPE, "application/json").body(body.clone());
        for (name, value) in &service.headers {
            post = post.header(name, value);
        }
        let error = match send(post).await {
            Ok(response) => return Ok(response),
            Err(error) => error,
        };
        let time_left = context.timeout.saturating_sub(started.elapsed());
        match pauses.next().map(|usual| error.asked_pause().unwrap_or(usual)) {
            // The cause tells more than a timeout would.
            Some(pause) if error.is_passing() && pause < time_left => tokio::time::sleep(pause).await,
            _ => return Err(error.into_failure(&service.secrets)),
        }
    }
}

async fn send(post: RequestBuilder) -> Result<String, Error> {
    let mut response = post.send().await.map_err(Error::Connection)?;
    let mut bytes = Vec::new();
    while bytes.len() <= MAX_RESPONSE
        && let Some(chunk) = response.chunk().await.map_err(Error::Connection)?
    {
        bytes.extend_from_slice(&chunk);
    }
    let body = json::decode(&bytes).into_owned();
    if !response.status().is_success() {
        return Err(Error::Refused { status: response.status(), headers: response.headers().clone(), body });
    }
    if bytes.len() > MAX_RESPONSE {
        return Err(Error::TooLarge);
    }
    Ok(body)
}

impl Error {
    /// Whether the service's documentation says to try again.
    fn is_passing(&self) -> bool {
        match self {
            Self::Connection(error) => !error.is_builder(),
            Self::Refused { status, headers, body } => match headers.get("x-should-retry") {
                Some(advice) => advice == "true",
                // OpenAI also answers 429 when the credit is used up.
                None if body.contains("insufficient_quota") => false,
                None => matches!(status.as_u16(), 408 | 409 | 429 | 500..),
            },
            Self::TooLarge => false,
        }
    }

    fn asked_pause(&self) -> Option<Duration> {
        let Self::Refused { headers, .. } = self else { return None };
        let number = |name: &str| headers.get(name)?.to_str().ok()?.parse::<f64>().ok();
        let seconds = number("retry-after-ms").map(|ms| ms / 1000.0).or_else(|| number("retry-after"))?;
        Duration::try_from_secs_f64(seconds).ok()
    }

    fn into_failure(self, secrets: &[String]) -> Failure {
        match self {
            Self::Connection(error) => {
                Failure::transport(format!("the model cannot be reached: {}", web::cause(&error)))
            }
            Self::Refused { status, body, .. } => {
                let failure = Failure::transport(format!("the model's server answered {}", status.as_u16()));
                let body = json::parse(&body).unwrap_or_default();
                let Some(message) = body["error"]["message"].as_str().or(body["error"].as_str()) else {
                    return failure;
                };
                let message = secrets.iter().fold(message.to_owned(), |text, secret| text.replace(secret, "..."));
                failure.with_private(message.chars().take(500).collect::<String>())
            }
            Self::TooLarge => Failure::too_large(),
        }
    }
}
