//! Keeps a hook's long text out of the model's context, as Claude Code does.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::dialect::Reply;

const LONGEST: usize = 10_000;
const PREVIEW: usize = 2_000;

/// Moves long context and messages to files, and disarms the tag by which context could pass for the agent's own.
pub fn shorten(reply: &mut Reply, temp_dir: &Path) {
    for text in [&mut reply.context, &mut reply.message].into_iter().flatten() {
        if text.chars().nth(LONGEST).is_some() {
            let whereabouts = match save(text, temp_dir) {
                Ok(path) => format!("All of it is in {}", path.display()),
                Err(error) => format!("The rest could not be saved: {error}"),
            };
            let preview: String = text.chars().take(PREVIEW).collect();
            *text = format!("A hook printed {} bytes. {whereabouts}. It begins:\n{preview}", text.len());
        }
    }
    if let Some(context) = &mut reply.context {
        *context = context
            .replace("<system-reminder", "&lt;system-reminder")
            .replace("</system-reminder", "&lt;/system-reminder");
    }
}

fn save(text: &str, temp_dir: &Path) -> io::Result<PathBuf> {
    crate::os::file_size::check(text.len())?;
    let mut file = tempfile::Builder::new().prefix("tenterhook-output-").suffix(".txt").tempfile_in(temp_dir)?;
    file.write_all(text.as_bytes())?;
    Ok(file.keep()?.1)
}
