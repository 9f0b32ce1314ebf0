//! What is stored about one hook file of one repository. `docs/contributing/stored-formats.md` has the format.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::birth::Repository;
use crate::os::{files, state};

/// The format that is written. Every later release reads it, and format 1.
const VERSION: u32 = 2;

/// The name of the one content of format 1, whose texts stay in the record.
const FORMAT_1: &str = "format-1";

const LONGEST_WAIT: Duration = Duration::from_secs(1);

/// The hook file and all that it includes. Paths are from the project, where they lie in it.
pub type Texts = BTreeMap<String, String>;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Record {
    version: u32,
    /// For people who look into the store; the file's name is a hash of it.
    hook_file: String,
    /// Format 1 ignored a file in all checkouts at once.
    pub ignored: bool,
    files: Texts,
    /// When the project's folder in the main checkout was made.
    #[serde(default)]
    pub folder_created: Option<SystemTime>,
    #[serde(default)]
    pub repository: Option<Repository>,
    /// The names of the approved contents, with the last approved at the end.
    #[serde(default)]
    pub contents: Vec<String>,
    /// By the hook file's path in each checkout.
    #[serde(default)]
    pub checkouts: BTreeMap<String, Choice>,
}

/// What holds in one checkout.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Choice {
    /// The content that runs there while the file is none that is approved.
    pub content: Option<String>,
    pub ignored: bool,
    /// When the project's folder there was made. An ignore ends with that folder.
    pub folder_created: Option<SystemTime>,
    /// When the user last decided there, which ends what running conversations hold on to.
    pub decided: Option<SystemTime>,
}

impl Record {
    pub fn is_of_format_1(&self) -> bool {
        self.version == 1
    }

    /// A checkout without a choice of its own follows the main one.
    pub fn last_content(&self, checkout: &Path, main: &Path) -> Option<&String> {
        match self.choice(checkout).or(self.choice(main)) {
            Some(choice) => choice.content.as_ref(),
            None => self.contents.last(),
        }
    }

    pub fn choice(&self, checkout: &Path) -> Option<&Choice> {
        self.checkouts.get(&*checkout.to_string_lossy())
    }

    pub fn choice_mut(&mut self, checkout: &Path) -> &mut Choice {
        self.checkouts.entry(checkout.to_string_lossy().into_owned()).or_default()
    }

    /// Later approvals have higher ranks.
    pub fn rank(&self, content: &str) -> Option<usize> {
        self.contents.iter().position(|name| name == content)
    }
}

/// Where one record is kept, with the texts and scripts that belong to it.
#[derive(Clone)]
pub struct Shelf {
    state: PathBuf,
    /// The hook file's path in the main checkout.
    key: PathBuf,
    file_name: String,
}

impl Shelf {
    /// `state` is the state folder.
    pub fn new(state: &Path, key: &Path) -> Self {
        let file_name = state::file_name(key.as_os_str().as_encoded_bytes());
        Self { state: state.to_owned(), key: key.to_owned(), file_name }
    }

    fn record_file(&self) -> PathBuf {
        self.state.join("trust").join(&self.file_name)
    }

    /// The texts are kept apart from the record, so that `hook` reads only those that it runs.
    pub fn folder(&self) -> PathBuf {
        self.state.join("approved").join(&self.file_name).with_extension("")
    }

    pub fn read(&self) -> io::Result<Option<Record>> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let bytes = match fs::read(self.record_file()) {
            Err(error) if files::is_absent(&error) => return Ok(None),
            bytes => bytes?,
        };
        let is_later = || serde_json::from_slice(&bytes).is_ok_and(|it: Versioned| it.version > VERSION);
        let mut record = match serde_json::from_slice::<Record>(&bytes) {
            Ok(record) if record.version <= VERSION => record,
            Err(error) if !is_later() => return Err(error.into()),
            _ => return Err(io::Error::other("a later tenterhook wrote it")),
        };
        if record.is_of_format_1() && !record.ignored {
            record.contents = vec![FORMAT_1.to_owned()];
        }
        Ok(Some(record))
    }

    /// Changes the record, under a lock. One that cannot be read counts as none.
    pub fn update(&self, change: impl FnOnce(Option<Record>) -> io::Result<Option<Record>>) -> io::Result<()> {
        let lock_file = self.state.join("approved").join("lock");
        state::make_room(&lock_file)?;
        let lock = File::create(lock_file)?;
        // On a file system without locks, each write is still whole.
        if let Err(error) = state::lock_within(&lock, LONGEST_WAIT)
            && error.kind() == io::ErrorKind::TimedOut
        {
            return Err(error);
        }
        let Some(record) = change(self.read().ok().flatten())? else { return Ok(()) };
        let record = Record { version: VERSION, hook_file: self.key.display().to_string(), ..record };
        state::make_room(&self.record_file())?;
        state::replace(&self.record_file(), &serde_json::to_string(&record)?)
    }

    pub fn texts(&self, record: &Record, content: &str) -> io::Result<Texts> {
        if content == FORMAT_1 {
            return Ok(record.files.clone());
        }
        Ok(serde_json::from_slice(&fs::read(self.folder().join(format!("{content}.json")))?)?)
    }

    /// Stores a content, and gives its name.
    pub fn add(&self, texts: &Texts) -> io::Result<String> {
        let json = serde_json::to_string(texts)?;
        let name = state::file_name(json.as_bytes());
        let path = self.folder().join(&name);
        state::make_room(&path)?;
        state::replace(&path, &json)?;
        Ok(name.trim_end_matches(".json").to_owned())
    }

    pub fn clear(&self) -> io::Result<()> {
        let unless_absent = |error| if files::is_absent(&error) { Ok(()) } else { Err(error) };
        fs::remove_file(self.record_file()).or_else(unless_absent)?;
        fs::remove_dir_all(self.folder()).or_else(unless_absent)
    }
}
