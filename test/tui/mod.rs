//! The cockpit and its settings.

mod config;
