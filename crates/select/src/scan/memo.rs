//! Answers that are worked out once, whichever thread asks first.

use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use foldhash::HashMap;

/// Values by text key. Working one out must not ask for the same key.
pub struct Memo<T>(RwLock<HashMap<String, Arc<OnceLock<Arc<T>>>>>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<T> Memo<T> {
    /// The value for `key`, from `make` the first time.
    pub fn get(&self, key: &str, make: impl FnOnce() -> T) -> Arc<T> {
        let known = self.0.read().unwrap_or_else(PoisonError::into_inner).get(key).cloned();
        let cell = known.unwrap_or_else(|| {
            self.0.write().unwrap_or_else(PoisonError::into_inner).entry(key.to_owned()).or_default().clone()
        });
        cell.get_or_init(|| Arc::new(make())).clone()
    }
}
