//! JUnit XML: a suite for each agent, and in it a test for each case.

use std::io::Result;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::detail;
use crate::test::{Cell, Row, Status};
use crate::ui::terminal::visible;

type Xml = Writer<Vec<u8>>;

pub fn render(rows: &[Row]) -> Result<Vec<u8>> {
    let mut xml = Writer::new_with_indent(Vec::new(), b' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let columns = rows.first().map_or(0, |row| row.cells.len());
    let suites = xml.create_element("testsuites").with_attribute(("name", "tenterhook"));
    suites.write_inner_content(|xml| (0..columns).try_for_each(|column| suite(xml, rows, column)))?;
    Ok([xml.into_inner(), b"\n".to_vec()].concat())
}

fn suite(xml: &mut Xml, rows: &[Row], column: usize) -> Result<()> {
    let count = |wanted: &[Status]| rows.iter().filter(|row| wanted.contains(&row.cells[column].status)).count();
    xml.create_element("testsuite")
        .with_attribute(("name", rows[0].cells[column].agent.name))
        .with_attribute(("tests", &*rows.len().to_string()))
        .with_attribute(("failures", &*count(&[Status::Failed, Status::Leaks]).to_string()))
        .with_attribute(("errors", "0"))
        .with_attribute(("skipped", &*count(&[Status::Skipped, Status::Unmodelled]).to_string()))
        .write_inner_content(|xml| rows.iter().try_for_each(|row| test(xml, row, &row.cells[column])))
        .map(drop)
}

fn test(xml: &mut Xml, row: &Row, cell: &Cell) -> Result<()> {
    let test = xml
        .create_element("testcase")
        .with_attribute(("name", &*legal(&visible(&row.name))))
        .with_attribute(("classname", cell.agent.name))
        .with_attribute(("file", &*legal(&visible(&row.file))))
        .with_attribute(("line", &*row.line.to_string()))
        .with_attribute(("time", &*format!("{:.3}", cell.duration_ms / 1000.0)));
    match cell.status {
        Status::Passed => test.write_empty(),
        Status::Skipped | Status::Unmodelled => test.write_inner_content(|xml| {
            let message = cell.skipped.as_deref().unwrap_or_default();
            xml.create_element("skipped")
                .with_attribute(("message", &*legal(&visible(message))))
                .write_empty()
                .map(drop)
        }),
        Status::Failed | Status::Leaks => test.write_inner_content(|xml| {
            let mut styled = Vec::new();
            detail::write(&mut styled, cell)?;
            let text = legal(&anstream::adapter::strip_str(&String::from_utf8_lossy(&styled)).to_string());
            let message = text.lines().find(|line| !line.starts_with("  in step")).unwrap_or_default().trim();
            let failure = xml.create_element("failure").with_attribute(("message", message));
            failure.write_text_content(BytesText::new(&text)).map(drop)
        }),
    }
    .map(drop)
}

/// Beside control characters, XML cannot hold these two in any form.
fn legal(text: &str) -> String {
    text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
