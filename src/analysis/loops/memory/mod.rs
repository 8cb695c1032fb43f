//! Whether two accesses of a nest may meet, and whether a load may run before its loop.
//!
//! [`streams`] follows the addresses that move by a fixed step, and so knows on which trips two of
//! them meet. For any others, [`overlap`] derives a run-time test that their ranges are apart, and
//! [`odds`] guesses whether it would pass. [`speculation`] shows that an early load cannot fault,
//! unless [`known_values`] finds it needless.

pub mod known_values;
pub mod odds;
mod overlap;
pub mod speculation;
mod streams;

pub use overlap::{AccessRange, Separation, separate};
pub use streams::AddRec;
