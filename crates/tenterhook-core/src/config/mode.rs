//! Whether a source's guards may fail open.

/// How the failures of a source and of its hooks are treated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// As the agent treats them: the tool call goes ahead, unless the hook says otherwise.
    Faithful,
    /// A failed guard, a denial that the agent would lose and a flawed config all block the tool call.
    Strict,
}

impl Mode {
    /// The mode that a `strict` option or config key asks for.
    pub fn strict_if(strict: bool) -> Self {
        if strict { Self::Strict } else { Self::Faithful }
    }

    pub fn is_strict(self) -> bool {
        self == Self::Strict
    }
}
