//! What is known about programs. It is all in `table.txt`, which also explains each fact.

use std::sync::OnceLock;

/// Text, since a table of pointers would have to be relocated at every start.
const TABLE: &str = include_str!("table.txt");

/// The facts of one program or subcommand.
#[derive(Debug, Default, Clone, Copy)]
pub struct Row(Option<&'static str>);

impl Row {
    pub fn of(name: &str) -> Row {
        static INDEX: OnceLock<Vec<(&str, &str)>> = OnceLock::new();
        let index = INDEX.get_or_init(|| names_and_facts().collect());
        Row(index.iter().find(|(each, _)| *each == name).map(|(_, facts)| *facts))
    }

    pub fn exists(self) -> bool {
        self.0.is_some()
    }

    /// Each fact's name and its words, in the row's order.
    pub fn facts(self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let facts = self.0.unwrap_or_default().split(';').map(str::trim_ascii).filter(|fact| !fact.is_empty());
        facts.map(|fact| fact.split_once(' ').unwrap_or((fact, "")))
    }

    /// A fact's words, with spaces between.
    pub fn get(self, fact: &str) -> Option<&'static str> {
        self.facts().find(|(name, _)| *name == fact).map(|(_, words)| words)
    }

    pub fn has(self, fact: &str) -> bool {
        self.get(fact).is_some()
    }

    /// As [`Row::get`], and empty without the fact.
    pub fn words(self, fact: &str) -> &'static str {
        self.get(fact).unwrap_or_default()
    }

    /// How many operands come before the command that it starts.
    pub fn skips(self) -> usize {
        self.words("skips").parse().unwrap_or(0)
    }
}

fn names_and_facts() -> impl Iterator<Item = (&'static str, &'static str)> {
    let rows = TABLE.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(':'));
    rows.flat_map(|(names, facts)| names.split_ascii_whitespace().map(move |name| (name, facts)))
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn each_row_is_well_formed() {
        let legend = TABLE.lines().filter_map(|line| line.strip_prefix("#   "));
        let explained = legend.flat_map(|line| line.split("  ").next().unwrap().split(", "));
        let known: HashSet<&str> = explained.map(|fact| fact.split(' ').next().unwrap()).collect();
        let mut seen = HashSet::new();
        for (name, facts) in names_and_facts() {
            assert!(seen.insert(name), "`{name}` has two rows");
            assert_eq!(name, name.to_lowercase());
            let row = Row(Some(facts));
            for (fact, words) in row.facts() {
                assert!(known.contains(fact), "`{name}` has the unknown fact `{fact}`");
                if ["input", "output", "output-folder", "destination", "globs", "text", "runs"].contains(&fact) {
                    let takes_a_value = |option| row.words("values").split(' ').any(|each| each == option);
                    assert!(words.split(' ').all(takes_a_value), "`{name}` lacks `{fact}`'s options in `values`");
                }
            }
        }
        assert!(TABLE.lines().all(|line| line.is_empty() || line.starts_with('#') || line.contains(':')));
    }
}
