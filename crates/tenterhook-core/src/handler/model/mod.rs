//! The prompt and agent handlers. A prompt is a conversation of one turn, without tools.

#[cfg(feature = "model")]
mod anthropic;
#[cfg(feature = "model")]
mod client;
#[cfg(feature = "model")]
mod openai;
#[cfg(feature = "model")]
mod service;
mod tools;
mod wording;

use tokio::sync::Semaphore;

use super::callback::contained;
use super::{Context, Failure, Output};
use crate::base::limits;
use crate::config::hook::Handler;
use crate::dialect::Question;
use crate::supplied::model::{Answer, Message, Model, Request};
use crate::verdict::FailureKind;

pub struct Models {
    /// The embedding program's model, which takes the place of the built-in client.
    pub supplied: Option<Box<dyn Model>>,
    places: Semaphore,
}

impl Default for Models {
    fn default() -> Self {
        Self { supplied: None, places: Semaphore::new(limits::MODEL_CALLS) }
    }
}

pub async fn run(question: &Question, context: Context<'_, '_>) -> Result<Output, Failure> {
    let Context { job, environment, .. } = context;
    let project = job.hook.project(environment);
    let is_agent = matches!(job.hook.handler, Handler::Agent(_));
    let mut request = Request {
        model: question.model.clone().filter(|name| !name.is_empty()),
        system: wording::system(&question.prompt, job, is_agent.then_some(project)),
        messages: vec![Message::User { text: wording::question(&question.prompt, job) }],
        tools: if is_agent { tools::offered() } else { Vec::new() },
        timeout: context.timeout,
    };
    for turns_left in (0..question.turns).rev() {
        let answer = ask(request.clone(), context).await?;
        if answer.text.len() > limits::OUTPUT {
            return Err(Failure::too_large());
        }
        if answer.tool_uses.is_empty() || !is_agent {
            return Ok(Output::Answer(answer.text));
        }
        if turns_left == 0 {
            break;
        }
        let uses = answer.tool_uses.clone();
        request.messages.push(Message::Assistant(answer));
        for tool_use in uses {
            let id = tool_use.id.clone();
            request.messages.push(Message::Tool { id, text: tools::run(tool_use, project).await });
        }
        if turns_left == 1 {
            request.system.push_str(wording::LAST_TURN);
        }
    }
    let what = format!("failed: the model gave no answer within {} turns", question.turns);
    Err(Failure::new(FailureKind::InvalidOutput, what))
}

async fn ask(request: Request, context: Context<'_, '_>) -> Result<Answer, Failure> {
    let models = &context.services.models;
    let _place = models.places.acquire().await;
    match &models.supplied {
        Some(model) => contained(async { model.answer(request).await })
            .await
            .map_err(|error| Failure::transport("the model gave an error").with_private(error)),
        #[cfg(feature = "model")]
        None => Box::pin(client::answer(request, context)).await,
        #[cfg(not(feature = "model"))]
        None => Err(Failure::not_started("no model was supplied, and this build lacks tenterhook's `model` feature")),
    }
}
