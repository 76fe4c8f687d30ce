//! Themed widgets for ratatui. Nothing here knows a product type.
