//! The team tools. Each that changes something is an order that an agent could also put in its outbox.

use std::io;

use rmcp::{
    ServerHandler, ServiceExt,
    handler::server::wrapper::Parameters,
    model::{Implementation, ServerCapabilities, ServerConfig},
    tool, tool_handler, tool_router,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncWrite};

use super::server::{self, Inbound, Incoming};
use crate::model::{Act, Checkpoint, NewTask, Note, Recruit, TaskChange, TaskResult, TaskUpdate};

pub enum Call {
    /// The content of an outbox file.
    Order(Value),
    Checkpoint(String),
    Remember(Note),
    Recall(String, usize),
    Roster,
    Tasks,
}

pub(super) async fn serve(
    run: String,
    inbound: Inbound,
    reader: impl AsyncRead + Send + Unpin + 'static,
    writer: impl AsyncWrite + Send + Unpin + 'static,
) -> io::Result<()> {
    let service = Tools { run, inbound }.serve((reader, writer)).await.map_err(io::Error::other)?;
    service.waiting().await?;
    Ok(())
}

#[derive(Clone)]
struct Tools {
    run: String,
    inbound: Inbound,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Mail {
    /// A name, "manager", "human" or "broadcast"; several are separated by commas. A reply may leave it out.
    #[schemars(with = "Option<String>")]
    to: Option<Value>,
    /// request, query and propose are owed a reply. "inform" if left out.
    #[serde(default)]
    #[schemars(schema_with = "act_schema")]
    act: Option<Act>,
    /// One line.
    subject: Option<String>,
    /// The whole message, for a reader who has none of your context.
    #[schemars(with = "Option<String>")]
    body: Option<Value>,
    /// The id of the mail that this answers.
    in_reply_to: Option<String>,
    /// Reaches a busy reader after its running tool call, and not only when its turn ends.
    urgent: Option<bool>,
}

fn act_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
    schemars::json_schema!({"type": "string", "enum": Act::ALL})
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Question {
    /// One clear question, in a line.
    question: String,
    /// What led to it, the options, and your advice.
    #[serde(default)]
    details: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Search {
    /// In plain words. Names, identifiers and error texts find most.
    query: String,
    /// How many passages; 6 if left out, and at most 20.
    limit: Option<usize>,
}

type Outcome = Result<String, String>;

#[tool_router]
impl Tools {
    #[tool(
        description = "Send mail to a teammate or the human. An answer comes as mail: end your turn to wait for it."
    )]
    async fn send_mail(&self, Parameters(mail): Parameters<Mail>) -> Outcome {
        self.order(mail).await
    }

    #[tool(
        description = "Ask the human a question. The answer comes as mail, perhaps hours later; do other work meanwhile."
    )]
    async fn ask_human(&self, Parameters(it): Parameters<Question>) -> Outcome {
        self.order(
            json!({"to": "human", "act": Act::Query, "needs_human": true, "subject": it.question, "body": it.details}),
        )
        .await
    }

    #[tool(description = "Add a note to your memory, which you get back at every start and your teammates can recall.")]
    async fn remember(&self, Parameters(note): Parameters<Note>) -> Outcome {
        self.call(Call::Remember(note)).await
    }

    #[tool(description = "Search everyone's memories, the board, the tasks, read mail and the human's documents.")]
    async fn recall(&self, Parameters(it): Parameters<Search>) -> Outcome {
        self.call(Call::Recall(it.query, it.limit.unwrap_or(6).clamp(1, 20))).await
    }

    #[tool(description = "List the team: names, roles, capabilities, what each is doing, and their open tasks.")]
    async fn roster(&self) -> Outcome {
        self.call(Call::Roster).await
    }

    #[tool(description = "List the open tasks, and the results of those that closed last.")]
    async fn list_tasks(&self) -> Outcome {
        self.call(Call::Tasks).await
    }

    #[tool(description = "Add a task to the ledger and return its id. Only the manager assigns tasks to others.")]
    async fn add_task(&self, Parameters(task): Parameters<NewTask>) -> Outcome {
        self.order(TaskChange::AddTask(task)).await
    }

    #[tool(description = "Assign an open task, or change its priority or dependencies.")]
    async fn update_task(&self, Parameters(update): Parameters<TaskUpdate>) -> Outcome {
        self.order(TaskChange::UpdateTask(update)).await
    }

    #[tool(description = "Mark your task done. Whoever gave it to you is mailed the result, so send no mail besides.")]
    async fn finish_task(&self, Parameters(result): Parameters<TaskResult>) -> Outcome {
        self.order(TaskChange::FinishTask(result)).await
    }

    #[tool(description = "Commit all changes in your worktree, after a step that works. Finishing a task commits too.")]
    async fn checkpoint(&self, Parameters(it): Parameters<Checkpoint>) -> Outcome {
        self.call(Call::Checkpoint(it.message)).await
    }

    #[tool(description = "Drop a task that is no longer wanted. Tasks that depend on it stay blocked until updated.")]
    async fn cancel_task(&self, Parameters(result): Parameters<TaskResult>) -> Outcome {
        self.order(TaskChange::CancelTask(result)).await
    }

    #[tool(description = "For the manager: hire an agent. Past the human's headcount, this asks the human instead.")]
    async fn hire(&self, Parameters(recruit): Parameters<Recruit>) -> Outcome {
        let mut order = json!(recruit);
        order["do"] = "hire".into();
        self.order(order).await
    }
}

impl Tools {
    async fn order(&self, order: impl Serialize) -> Outcome {
        self.call(Call::Order(json!(order))).await
    }

    async fn call(&self, call: Call) -> Outcome {
        server::ask(&self.inbound, |answer| Incoming::Tool { run: self.run.clone(), call, answer }).await
    }
}

#[tool_handler]
impl ServerHandler for Tools {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("hivefloor", env!("CARGO_PKG_VERSION")))
    }
}
