//! What an engine's hooks are loaded from.

use crate::config::HookSet;
use crate::config::loader::Loader;
use crate::config::mode::Mode;
use crate::os::environment::Environment;
use crate::trust::embedded::{Addendum, ProjectFiles};

#[derive(Default)]
pub(crate) struct Sources {
    pub list: Vec<Source>,
    pub strict: bool,
    pub approved_only: bool,
}

pub(crate) enum Source {
    /// All that applies in the project.
    Discovered,
    PassedIn(Box<dyn Fn(&mut Loader) + Send + Sync>),
}

impl Sources {
    /// Reads the files as they are now.
    pub fn load(&self, environment: &Environment) -> HookSet {
        let mut loader = Loader::new(environment);
        let mut addendum = Addendum::default();
        for source in &self.list {
            match source {
                Source::Discovered if self.approved_only => {
                    addendum = ProjectFiles::find(environment).load(&mut loader)
                }
                Source::Discovered => loader.discover(),
                Source::PassedIn(load) => loader.passed_in(load),
            }
        }
        let mut set = loader.finish(Mode::strict_if(self.strict));
        addendum.add_to(&mut set);
        set
    }

    pub fn needs_approvals(&self) -> bool {
        self.approved_only && self.list.iter().any(|source| matches!(source, Source::Discovered))
    }
}
