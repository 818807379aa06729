//! Results as people and other programs read them. What users wrote stays text in every one.

pub mod junit;
pub mod markdown;
pub mod matrix;
pub mod overview;
pub mod page;
pub mod prove;
pub mod replay;
pub mod run;
pub mod sarif;
pub mod setup;
pub mod style;
pub mod verify;
