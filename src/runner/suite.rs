pub use crate::suite::*;
