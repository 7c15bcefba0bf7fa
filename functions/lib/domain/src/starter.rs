//! The templates that every workspace has. They are written in English, and `starters/` has each phrase in the other languages.

use std::sync::LazyLock;

use crate::{ids::TemplateId, language::Language, spec::Wanted, template::Template};

static STARTERS: LazyLock<Vec<Template>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../starters/templates.json"))
        .expect("the starter templates are valid")
});

/// Each phrase in the order of [`Language::ALL`].
static PHRASES: LazyLock<Vec<Vec<&str>>> = LazyLock::new(|| {
    let paragraphs = include_str!("../starters/phrases.txt").split("\n\n");
    paragraphs.map(|phrase| phrase.lines().collect()).collect()
});

pub fn is_starter(id: TemplateId) -> bool {
    STARTERS.iter().any(|starter| starter.id == id)
}

/// Their names and roles stay in English, as the dashboard is.
pub fn all(language: Language) -> Vec<Template> {
    let mut starters = STARTERS.clone();
    for starter in &mut starters {
        let items = starter.items.iter_mut().flat_map(|item| {
            let choices = item.question.iter_mut().flat_map(|it| &mut it.choices);
            [&mut item.title]
                .into_iter()
                .chain(&mut item.description)
                .chain(&mut item.section)
                .chain(choices)
                .chain(item.only_if.iter_mut().map(|condition| &mut condition.is))
        });
        let texts = items.chain(&mut starter.title).chain(&mut starter.message);
        reword(texts, language);
    }
    starters
}

/// `None` unless the words are a starter's, in any language.
pub fn translate(words: &str, into: Language) -> Option<&'static str> {
    let phrase = PHRASES.iter().find(|phrase| phrase.contains(&words))?;
    phrase.get(into as usize).copied()
}

/// Puts a request into one reader's language, as far as it is a starter's wording.
pub(crate) fn reword_for<'a>(
    heading: [&'a mut Option<String>; 2],
    items: impl Iterator<Item = &'a mut Wanted>,
    into: Language,
) {
    let items = items.flat_map(|item| {
        let details = item.description.iter_mut().chain(&mut item.section);
        details.chain([&mut item.title])
    });
    reword(items.chain(heading.into_iter().flatten()), into);
}

fn reword<'a>(texts: impl Iterator<Item = &'a mut String>, into: Language) {
    for words in texts {
        if let Some(translated) = translate(words, into) {
            translated.clone_into(words);
        }
    }
}
