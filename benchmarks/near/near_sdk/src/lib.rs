//! What the benchmark contracts share.

use near_sdk::env;

/// Fails by the name that the portable contracts use. It is also smaller than Rust's own panic.
pub fn checked<T>(result: Option<T>) -> T {
    result.unwrap_or_else(|| env::panic_str("Overflow"))
}
