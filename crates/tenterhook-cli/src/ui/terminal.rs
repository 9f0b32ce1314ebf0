//! Output for people. Print through `anstream`, which drops the colours off a terminal and under `NO_COLOR`.

use std::borrow::Cow;
use std::io::{Read, Write};

use anstyle::{AnsiColor, Style};
use tenterhook_core::base::limits;

pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const CAUTION: Style = AnsiColor::Yellow.on_default().bold();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();

/// Text from a hook, an event or a config, on one line, with its control characters shown and not obeyed.
pub fn visible(text: &str) -> Cow<'_, str> {
    let is_hidden =
        |letter: char| letter.is_control() || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(is_hidden) {
        return text.into();
    }
    let shown = |letter: char| if is_hidden(letter) { letter.escape_default().collect() } else { String::from(letter) };
    text.chars().map(shown).collect::<String>().into()
}

/// Prints a warning on stderr.
pub fn warn(message: &str) {
    anstream::eprintln!("{CAUTION}warning:{CAUTION:#} {}", visible(message));
}

/// Prints a remark on stderr, where it stays out of what a pipe gets.
pub fn note(text: &str) {
    anstream::eprintln!("{FAINT}{}{FAINT:#}", visible(text));
}

/// Writes `text` under a label, indented, and cut short if it is long.
pub fn excerpt(out: &mut impl Write, indent: usize, label: &str, text: &str) -> std::io::Result<()> {
    const LINES: usize = 12;
    const WIDTH: usize = 400;
    let mut lines = text.trim().lines();
    for (number, line) in lines.by_ref().take(LINES).enumerate() {
        let shown = &line[..line.floor_char_boundary(WIDTH)];
        let (label, cut) = (if number == 0 { label } else { "" }, if shown.len() < line.len() { "…" } else { "" });
        writeln!(out, "{:indent$}{FAINT}{label:<10}{FAINT:#} {}{cut}", "", visible(&shown.replace('\t', "    ")))?;
    }
    match lines.count() {
        0 => Ok(()),
        more => writeln!(out, "{:indent$}{FAINT}{:<10} … and {more} more lines{FAINT:#}", "", ""),
    }
}

/// Prints one line of JSON.
pub fn print_json(value: &impl serde::Serialize) -> anyhow::Result<()> {
    let mut out = std::io::BufWriter::new(std::io::stdout().lock());
    serde_json::to_writer(&mut out, value).map_err(std::io::Error::from)?;
    Ok(writeln!(out).and_then(|()| out.flush())?)
}

/// A closed pipe is not an error, so that the exit status still reports a block or a fault.
pub fn unless_unread(printed: anyhow::Result<()>) -> anyhow::Result<()> {
    printed.or_else(|error| if is_closed_pipe(&error) { Ok(()) } else { Err(error) })
}

/// Whoever reads our output, such as `head`, has closed the pipe.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe)
}

/// Stdin, up to one byte more than an event may have.
pub fn read_stdin() -> std::io::Result<Vec<u8>> {
    let mut payload = Vec::with_capacity(4096);
    std::io::stdin().take(limits::EVENT as u64 + 1).read_to_end(&mut payload)?;
    Ok(payload)
}
