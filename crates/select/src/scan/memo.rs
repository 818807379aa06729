//! A thread-safe memo table: each value is computed once, by whichever thread asks for it first.

use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use foldhash::HashMap;

/// Lazily computed values, keyed by string. Computing a value must not ask for the same key again.
pub struct Memo<T>(RwLock<HashMap<String, Arc<OnceLock<Arc<T>>>>>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<T> Memo<T> {
    /// Returns the value for `key`, calling `make` to compute it the first time.
    pub fn get(&self, key: &str, make: impl FnOnce() -> T) -> Arc<T> {
        let known = self.0.read().unwrap_or_else(PoisonError::into_inner).get(key).cloned();
        let cell = known.unwrap_or_else(|| {
            self.0.write().unwrap_or_else(PoisonError::into_inner).entry(key.to_owned()).or_default().clone()
        });
        cell.get_or_init(|| Arc::new(make())).clone()
    }
}
