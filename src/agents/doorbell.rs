//! Claude Code's inbox socket, which starts a turn and leaves drafts and dialogs alone.

use std::{io, path::Path};

use serde_json::json;
use tokio::{io::AsyncWriteExt, net::UnixStream};

/// There is no acknowledgement: the receipt is the UserPromptSubmit hook.
pub async fn ring(socket: &Path, text: &str) -> io::Result<()> {
    let line = format!("{}\n", json!({"type": "user", "message": {"role": "user", "content": text}}));
    let mut stream = UnixStream::connect(socket).await?;
    stream.write_all(line.as_bytes()).await?;
    stream.shutdown().await
}
