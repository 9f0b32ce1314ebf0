//! The grammar of compound commands, from tree-sitter: where a script has words that are not commands.

use std::collections::HashMap;
use std::ops::ControlFlow;

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

/// The grammar is ambiguous about pipelines, and its time grows with the square of their length.
const MAX_PIPES: usize = 512;

#[derive(Default)]
pub(super) struct Outline {
    /// By where they start.
    pub headers: HashMap<usize, Header>,
    pub parses: bool,
}

/// The head of a loop, a `case` or a function, a `case` pattern, or `[[ ... ]]`.
#[derive(Clone, Copy)]
pub(super) struct Header {
    pub end: usize,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Loop,
    Case,
    Function,
    Test,
}

impl Outline {
    pub(super) fn of(script: &str) -> Outline {
        let Some(tree) = parse(script) else { return Outline::default() };
        let mut outline = Outline { headers: HashMap::new(), parses: !tree.root_node().has_error() };
        let mut walker = tree.walk();
        loop {
            outline.headers.extend(header(walker.node()).map(|header| (walker.node().start_byte(), header)));
            if walker.goto_first_child() {
                continue;
            }
            while !walker.goto_next_sibling() {
                if !walker.goto_parent() {
                    return outline;
                }
            }
        }
    }
}

fn parse(script: &str) -> Option<Tree> {
    if script.matches('|').count() > MAX_PIPES {
        return None;
    }
    // No syntax lies beyond ASCII, and the grammar's scanner hands characters to C functions that take no others.
    let ascii: Vec<u8> = script.bytes().map(|byte| if byte.is_ascii() { byte } else { b'x' }).collect();
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok()?;
    // Recovering from errors is the slow part, and an error is a doubt however well it is recovered from.
    let mut stop_at_error =
        |state: &ParseState| if state.has_error() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    // The scanner can go over the same text again and again. Served in small parts, the text can be cut off.
    let mut parts_left = ascii.len() + 1024;
    let mut read = |start: usize, _| {
        parts_left = parts_left.saturating_sub(1);
        let end = if parts_left == 0 { start } else { ascii.len().min(start + 64) };
        ascii.get(start..end).unwrap_or_default()
    };
    let tree =
        parser.parse_with_options(&mut read, None, Some(ParseOptions::new().progress_callback(&mut stop_at_error)));
    if parts_left > 0 { tree } else { None }
}

fn header(node: Node) -> Option<Header> {
    let body = || node.child_by_field_name("body").map(|body| body.start_byte());
    let token = |kind| node.children(&mut node.walk()).find(|child| child.kind() == kind).map(|child| child.end_byte());
    let (end, kind) = match node.kind() {
        "for_statement" | "c_style_for_statement" => (body()?, Kind::Loop),
        "function_definition" => (body()?, Kind::Function),
        "case_statement" => (token("in")?, Kind::Case),
        "case_item" => (token(")")?, Kind::Case),
        "test_command" => (token("]]")?, Kind::Test),
        _ => return None,
    };
    (end > node.start_byte()).then_some(Header { end, kind })
}
