//! The built-in model client, for Anthropic's API and OpenAI's.

use std::time::{Duration, Instant};

use genai::chat::{ChatMessage, ChatOptions, ChatRequest, ChatResponse, ContentPart, Tool, ToolCall, ToolResponse};
use genai::resolver::{AuthData, Endpoint};
use genai::{Client, ModelIden, ServiceTarget, webc};
use reqwest::header::HeaderMap;

use super::service::Service;
use crate::handler::{Context, Failure, web};
use crate::supplied::model::{Answer, Message, Request};
use crate::verdict::FailureKind;

/// The pause before each further try. Both services' own clients try twice more, after about this long.
const PAUSES: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(1)];
const MAX_TOKENS: u32 = 4096;

pub async fn answer(request: Request, context: Context<'_, '_>) -> Result<Answer, Failure> {
    let service = Service::choose(request.model.as_deref(), |name| context.var(name)).map_err(Failure::not_started)?;
    let url =
        web::address(&service.url).map_err(|cause| Failure::not_started(format!("the model's address: {cause}")))?;
    let web = web::client(&url, context).map_err(Failure::not_started)?;
    let client = Client::builder().with_reqwest(web).build().map_err(Failure::not_started)?;
    let target = ServiceTarget {
        endpoint: Endpoint::from_owned(service.url.clone()),
        auth: AuthData::RequestOverride { url: service.url, headers: service.headers.into() },
        model: ModelIden::new(service.api, service.model),
    };
    let (chat, options) = (to_chat(request), ChatOptions::default().with_max_tokens(MAX_TOKENS));
    let (started, mut pauses) = (Instant::now(), PAUSES.into_iter());
    loop {
        let error = match client.exec_chat(target.clone(), chat.clone(), Some(&options)).await {
            Ok(response) => return Ok(from_chat(response)),
            Err(error) => error,
        };
        let pause = pauses.next().filter(|_| is_passing(&error));
        match pause.map(|pause| error.headers().and_then(asked_pause).unwrap_or(pause)) {
            // The cause tells more than a timeout would.
            Some(pause) if pause < context.timeout.saturating_sub(started.elapsed()) => tokio::time::sleep(pause).await,
            _ => return Err(explain(error, &service.secrets)),
        }
    }
}

fn to_chat(request: Request) -> ChatRequest {
    let mut messages: Vec<ChatMessage> = Vec::new();
    for message in request.messages {
        match message {
            Message::User { text } => messages.push(ChatMessage::user(text)),
            Message::Assistant(Answer { text, tool_uses }) => {
                let words = (!text.trim().is_empty()).then_some(ContentPart::Text(text));
                let calls = tool_uses.into_iter().map(|it| {
                    ToolCall { call_id: it.id, fn_name: it.name, fn_arguments: it.input, thought_signatures: None }
                        .into()
                });
                messages.push(ChatMessage::assistant(words.into_iter().chain(calls).collect::<Vec<_>>()));
            }
            // Anthropic wants the results of one turn in one message.
            Message::Tool { id, text } => match messages.last_mut().filter(|it| it.content.contains_tool_response()) {
                Some(results) => results.content.push(ToolResponse::new(id, text)),
                None => messages.push(ToolResponse::new(id, text).into()),
            },
        }
    }
    let tools = request.tools.into_iter();
    tools.fold(ChatRequest::new(messages).with_system(request.system), |chat, tool| {
        chat.append_tool(Tool::new(tool.name).with_description(tool.description).with_schema(tool.input_schema))
    })
}

fn from_chat(response: ChatResponse) -> Answer {
    let answer = Answer::text(response.texts().concat());
    let calls = response.into_tool_calls().into_iter();
    calls.fold(answer, |answer, call| answer.with_tool_use(call.call_id, call.fn_name, call.fn_arguments))
}

/// Whether the service's documentation says to try again.
fn is_passing(error: &genai::Error) -> bool {
    let genai::Error::WebModelCall { webc_error, .. } = error else { return false };
    match webc_error {
        webc::Error::ResponseFailedStatus { status, headers, body } => match headers.get("x-should-retry") {
            Some(advice) => advice == "true",
            // OpenAI also answers 429 when the credit is used up.
            None if body.contains("insufficient_quota") => false,
            None => matches!(status.as_u16(), 408 | 409 | 429 | 500..),
        },
        webc::Error::Reqwest(error) => !error.is_builder(),
        _ => false,
    }
}

fn asked_pause(headers: &HeaderMap) -> Option<Duration> {
    let number = |name: &str| headers.get(name)?.to_str().ok()?.parse::<f64>().ok();
    Duration::try_from_secs_f64(number("retry-after-ms").map(|it| it / 1000.0).or_else(|| number("retry-after"))?).ok()
}

/// The library's own messages quote the whole request and response, so they are not passed on.
fn explain(error: genai::Error, secrets: &[String]) -> Failure {
    match error {
        genai::Error::WebModelCall { webc_error: webc::Error::ResponseFailedStatus { status, body, .. }, .. } => {
            let failure = Failure::transport(format!("the model's server answered {}", status.as_u16()));
            let body = crate::base::json::parse(&body).unwrap_or_default();
            let Some(message) = body["error"]["message"].as_str().or(body["error"].as_str()) else { return failure };
            let message = secrets.iter().fold(message.to_owned(), |text, secret| text.replace(secret, "..."));
            failure.with_private(message.chars().take(500).collect::<String>())
        }
        genai::Error::WebModelCall { webc_error: webc::Error::Reqwest(error), .. } => {
            Failure::transport(format!("the model cannot be reached: {}", web::cause(&error)))
        }
        _ => Failure::new(FailureKind::InvalidOutput, "failed: the model's server did not answer in the API's format"),
    }
}
