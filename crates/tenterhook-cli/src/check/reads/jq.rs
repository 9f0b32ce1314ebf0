//! The fields that a jq filter reads of its input.

use tenterhook_core::policy::shell::Word;

use super::FieldRead;

/// `None` if these arguments have jq read anything but one value on its stdin. Spans are left empty.
pub fn reads(arguments: &[Word]) -> Option<Vec<FieldRead>> {
    let mut operands = Vec::new();
    let mut words = arguments.iter().map(|word| word.text.as_str());
    while let Some(word) = words.next() {
        match word {
            "--arg" | "--argjson" | "--slurpfile" | "--rawfile" => drop(words.nth(1)),
            _ if pattern!(r"^-[a-zA-Z]*[nsRf]|^--(?:null-input|slurp|raw-input|from-file)").is_match(word) => {
                return None;
            }
            _ if word.starts_with('-') => {}
            operand => operands.push(operand),
        }
    }
    let [filter] = operands[..] else { return None };
    let filter = pattern!(r#"\.\["(\w+)"\]"#).replace_all(filter, ".$1");
    let filter = pattern!(r#""(?:[^"\\]|\\.)*""#).replace_all(&filter, |text: &regex::Captures| {
        let interpolations = pattern!(r"\\\([^()]*\)").find_iter(&text[0]);
        interpolations.map(|found| &found.as_str()[1..]).collect::<String>()
    });

    // `{a, b}` is short for `{a: .a, b: .b}`. What follows a pipe in parentheses has another input.
    let filter = pattern!(r"\{[\w\s,]*\}")
        .replace_all(&filter, |it: &regex::Captures| pattern!(r"\w+").replace_all(&it[0], ".$0").into_owned());
    let filter = pattern!(r"\(([^()|]*)\|(?:[^()]|\([^()]*\))*\)").replace_all(&filter, "($1)");

    let path = pattern!(r"(?:^|[^\w\])?.$])\.([A-Za-z_]\w*)\??(?:\.([A-Za-z_]\w*))?(\s*[|+]?=[^=])?");
    let mut reads = Vec::new();
    for stage in filter.split('|') {
        for found in path.captures_iter(stage).filter(|found| found.get(3).is_none()) {
            reads.push(FieldRead { parent: None, name: found[1].to_owned(), span: 0..0 });
            let inner = found.get(2).map(|name| name.as_str().to_owned());
            reads.extend(inner.map(|name| FieldRead { parent: Some(found[1].to_owned()), name, span: 0..0 }));
        }
        // Only `select` hands the same input on.
        if !pattern!(r"^\s*select\(.*\)\s*$").is_match(stage)
            || stage.matches('(').count() != stage.matches(')').count()
        {
            break;
        }
    }
    Some(reads)
}
