//! Tests of matching scripts with their sources.
