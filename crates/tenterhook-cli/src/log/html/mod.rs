//! `--html`: one page that needs nothing else.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use anyhow::Context;
use tenterhook_core::session::pairing::new_id;

use super::detail::Detail;

/// Writes the page, for its owner alone like the log.
pub fn write(path: &Path, records: &[Detail], left_out: u64) -> anyhow::Result<()> {
    let data =
        serde_json::json!({"records": records, "left_out": left_out, "written": jiff::Timestamp::now().to_string()});
    let page = format!(
        include_str!("page.html"),
        // Only the page's own script and style have it, so nothing else could run even if it got in.
        nonce = new_id(),
        style = include_str!("page.css"),
        script = include_str!("page.js"),
        // Without a `<`, no text can end the element that holds it.
        data = data.to_string().replace('<', "\\u003c"),
    );
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = options.write(true).create(true).truncate(true).open(path);
    // The mode above is only for a new file. A device, such as /dev/stdout, keeps its own.
    #[cfg(unix)]
    let file = file.and_then(|file| {
        if file.metadata()?.is_file() {
            file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
        }
        Ok(file)
    });
    file.and_then(|mut file| file.write_all(page.as_bytes()))
        .with_context(|| format!("cannot write {}", path.display()))
}
