//! Empty: cargo needs a target before it fetches dependencies.
