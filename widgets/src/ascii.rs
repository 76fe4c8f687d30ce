//! Plain stand-ins for terminals and fonts that lack the symbols.

use ratatui::buffer::Buffer;

/// Replaces every line, block and symbol on a finished frame with one ASCII character. Letters stay as they are.
pub fn to_ascii(buffer: &mut Buffer) {
    for cell in &mut buffer.content {
        let plain = match cell.symbol() {
            "╭" | "╮" | "╰" | "╯" => '+',
            "─" | "·" | "−" | "–" | "—" => '-',
            "━" | "▄" | "▅" => '=',
            "│" => '|',
            "┃" | "■" | "▆" | "▇" | "█" => '#',
            "□" | "▂" | "▃" => '.',
            "▁" => '_',
            "▌" | "▸" | "›" | "→" => '>',
            "←" => '<',
            "✓" | "▾" | "↓" => 'v',
            "↑" => '^',
            "✗" => 'x',
            "○" => 'o',
            "●" | "◆" => '*',
            "…" => '~',
            "\u{a0}" => ' ',
            "\u{fffd}" => '?',
            _ => continue,
        };
        cell.set_char(plain);
    }
}
