//! What an engine's hooks are loaded from.

use crate::config::HookSet;
use crate::config::loader::Loader;
use crate::config::mode::Mode;
use crate::os::environment::Environment;

#[derive(Default)]
pub(crate) struct Sources {
    pub list: Vec<Source>,
    pub strict: bool,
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
        for source in &self.list {
            match source {
                Source::Discovered => loader.discover(),
                Source::PassedIn(load) => loader.passed_in(load),
            }
        }
        loader.finish(Mode::strict_if(self.strict))
    }
}
