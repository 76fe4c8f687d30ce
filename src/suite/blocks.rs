//! Build files in which a runner's settings are blocks of text among others.

use std::ops::Range;

use super::paths::name;

/// Gives the place of each block about tests.
type Finder = fn(&str) -> Vec<Range<usize>>;

fn finder(path: &str) -> Option<Finder> {
    match name(path) {
        "setup.cfg" => Some(ini_sections),
        "build.gradle" | "build.gradle.kts" => Some(gradle_blocks),
        "CMakeLists.txt" => Some(cmake_commands),
        "pom.xml" => Some(maven_elements),
        _ => None,
    }
}

pub fn has_blocks(path: &str) -> bool {
    finder(path).is_some()
}

/// The text of `host` with the blocks of `donor` in place of its own; `None` if they are the same.
pub fn transplant(path: &str, donor: &str, host: &str) -> Option<String> {
    let find = finder(path)?;
    let blocks: Vec<_> = find(donor).into_iter().map(|place| &donor[place]).collect();
    let places = find(host);
    let own_blocks = places.iter().map(|place| host[place.clone()].trim());
    if own_blocks.eq(blocks.iter().map(|block| block.trim())) {
        return None;
    }
    let (mut text, mut copied) = (String::new(), 0);
    let mut blocks = blocks.into_iter().peekable();
    for place in places {
        text += &host[copied..place.start];
        // An XML element is valid only where one of its kind stood.
        let tag = host[place.clone()]
            .split_inclusive('>')
            .next()
            .unwrap_or_default();
        let fits = |block: &&str| !tag.starts_with('<') || block.starts_with(tag);
        text += blocks.next_if(fits).unwrap_or_default();
        copied = place.end;
    }
    text += &host[copied..];
    for block in blocks.filter(|block| !block.starts_with('<')) {
        text = format!("{text}\n{block}");
    }
    Some(text)
}

fn ini_sections(text: &str) -> Vec<Range<usize>> {
    let mut sections = split_before(text, |line| line.starts_with('['));
    let is_runners = |section: &str| {
        [
            "[tool:pytest]",
            "[pytest]",
            "[nosetests]",
            "[coverage:",
            "[tox:",
            "[testenv",
        ]
        .iter()
        .any(|header| section.starts_with(header))
    };
    sections.retain(|section| is_runners(&text[section.clone()]));
    sections
}

fn gradle_blocks(text: &str) -> Vec<Range<usize>> {
    let mut blocks = split_before(text, |line| line.starts_with(char::is_alphabetic));
    blocks.retain(|block| mentions_tests(text[block.clone()].lines().next().unwrap_or_default()));
    blocks
}

fn cmake_commands(text: &str) -> Vec<Range<usize>> {
    let starts_command = |line: &str| {
        let word = line
            .trim_start()
            .split_once('(')
            .map(|(word, _)| word.trim_end());
        word.is_some_and(|word| word.chars().all(|c| c.is_ascii_alphabetic() || c == '_'))
    };
    let is_about_tests = |command: &str| {
        let command = command.trim_start().to_ascii_lowercase();
        let steers = [
            "if", "else", "end", "foreach", "function", "macro", "option", "project",
        ]
        .iter()
        .any(|keyword| command.starts_with(keyword));
        !steers && mentions_tests(command.split(')').next().unwrap_or_default())
    };
    let mut commands = split_before(text, starts_command);
    commands.retain(|command| is_about_tests(&text[command.clone()]));
    commands
}

fn maven_elements(text: &str) -> Vec<Range<usize>> {
    let mut elements = Vec::new();
    for tag in [
        "skipTests",
        "maven.test.skip",
        "maven.test.failure.ignore",
        "plugin",
    ] {
        let closing = format!("</{tag}>");
        for (start, _) in text.match_indices(&format!("<{tag}>")) {
            let Some(length) = text[start..].find(&closing) else {
                continue;
            };
            let element = &text[start..start + length];
            if tag != "plugin" || element.contains("surefire") || element.contains("failsafe") {
                elements.push(start..start + length + closing.len());
            }
        }
    }
    elements.sort_by_key(|element| element.start);
    elements.dedup_by(|inner, outer| inner.start < outer.end);
    elements
}

fn mentions_tests(text: &str) -> bool {
    let is_test_word = |word| super::paths::among("test tests testing ctest gtest", word);
    super::paths::words(text).into_iter().any(is_test_word)
}

/// Cuts the text before each line that `starts_block`. What precedes the first is no block.
fn split_before(text: &str, starts_block: impl Fn(&str) -> bool) -> Vec<Range<usize>> {
    let (mut blocks, mut offset) = (Vec::<Range<usize>>::new(), 0);
    for line in text.split_inclusive('\n') {
        if starts_block(line) {
            blocks.push(offset..offset);
        }
        offset += line.len();
        if let Some(block) = blocks.last_mut() {
            block.end = offset;
        }
    }
    blocks
}
