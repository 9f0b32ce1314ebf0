//! Paths that a tool resolves otherwise than rules do.

use serde_json::Value;

/// For a tool that takes `~` as the name of a folder in its working directory, which makes `~/../.env` the project's.
/// A path that never climbs out of that folder stays as it is: the model means the home by it.
pub fn literal_tilde(input: &mut Value, key: &str) {
    if let Some(Value::String(path)) = input.get_mut(key)
        && path.starts_with('~')
        && path.split(['/', '\\']).any(|part| part == "..")
    {
        path.insert_str(0, "./");
    }
}
