//! Answers as people in each language type them, and the starters that ask for them.

use jiff::{Timestamp, ToSpan, civil::Date, tz::TimeZone};
use proptest::prelude::*;
use sheaf_domain::{
    date,
    language::Language::{self, English, French, German, Spanish},
    number,
    spec::{AnswerKind, Question, RequestForm},
    starter,
    workspace::{Member, Role, Settings},
};

fn any_language() -> impl Strategy<Value = Language> {
    prop::sample::select(&Language::ALL[..])
}

fn grouped(whole: u64, mark: &str) -> String {
    match whole {
        ..1_000 => whole.to_string(),
        _ => format!("{}{mark}{:03}", grouped(whole / 1_000, mark), whole % 1_000),
    }
}

proptest! {
    #![proptest_config(crate::seeded(500))]

    #[test]
    fn a_number_is_read_as_its_language_writes_it(
        whole in prop_oneof![0..2_000_u64, 0..10_000_000_000_u64],
        fraction in "([0-9]{0,2}[1-9])?",
        (language, group, point) in prop::sample::select(vec![
            (English, ",", "."), (English, "", "."), (French, " ", ","), (French, "\u{202F}", ","),
            (German, ".", ","), (German, "", ","), (Spanish, ".", ","), (Spanish, " ", ","),
        ]),
        (before, after) in prop::sample::select(vec![("", ""), ("£", ""), (" ", " €"), ("CHF ", ""), ("$ ", " ")]),
    ) {
        let with = |point: &str| if fraction.is_empty() { String::new() } else { format!("{point}{fraction}") };
        let typed = format!("{before}{}{}{after}", grouped(whole, group), with(point));
        prop_assume!(fraction.len() < 3 || before.is_empty());
        prop_assert_eq!(number::parse(&typed, language), Ok(format!("{whole}{}", with("."))), "{}", typed);
    }

    #[test]
    fn an_amount_with_another_languages_thousands_is_never_made_small(
        whole in 1_000..1_000_000_u64,
        mark in "[.,]",
        money in prop::sample::select(vec!["£{}", "{} €", "EUR {}", "{},-", "{}"]),
        language in any_language(),
    ) {
        let whole = if money == "{}" { whole / 10 * 10 } else { whole };
        let read = number::parse(&money.replace("{}", &grouped(whole, &mark)), language);
        prop_assert!(read == Ok(whole.to_string()) || read == Err(number::NotANumber::Ambiguous));
    }

    #[test]
    fn a_date_is_read_with_the_day_first_outside_english(days in 0..40_000_i32, language in any_language()) {
        let day = Date::constant(1930, 1, 1).saturating_add(days.days());
        prop_assert_eq!(date::parse_in(&language.date(day).to_uppercase(), language), Ok(day));
        for format in ["%d/%m/%Y", "%-d.%-m.%Y", "%d %m %Y"] {
            let read = date::parse_in(&day.strftime(format).to_string(), language);
            prop_assert!(read == Ok(day) || language == English && read.is_err());
        }
    }

    #[test]
    fn an_answer_that_is_shown_and_saved_again_stays_the_same(
        typed in "[0-9 .,'-]{1,12}|[0-9]{1,2}[./][0-9]{1,2}[./][12][0-9]{3}|yes|Non|\\PC{0,12}",
        kind in prop::sample::select(&AnswerKind::ALL[..]),
        language in any_language(),
    ) {
        let question = Question { key: "q".to_owned(), kind, choices: vec!["Yes".to_owned(), "1".to_owned()] };
        if let Ok(Some(answer)) = question.read(&typed, language) {
            let shown = question.in_words(&answer, language);
            prop_assert_eq!(question.read(&shown, language), Ok(Some(answer)), "{}", shown);
        }
    }
}

#[test]
fn only_a_lone_mark_before_three_digits_depends_on_the_language() {
    let read = |typed| [English, German].map(|it| number::parse(typed, it).unwrap_or_default());
    assert_eq!(read("1,255"), ["1255", "1.255"]);
    assert_eq!(read("1.255"), ["1.255", "1255"]);
    for (typed, plain) in [
        ("2,5", "2.5"),
        ("1.234,50", "1234.5"),
        ("12,34,567", "1234567"),
        ("−1'200.-", "-1200"),
        ("0.125", "0.125"),
    ] {
        assert_eq!(read(typed), [plain; 2], "{typed}");
    }
    for typed in [
        "two",
        "1 2",
        "2-3",
        "1,2,3",
        "45k",
        "-",
        "1e9",
        "1234567890123456",
    ] {
        assert_eq!(read(typed), [""; 2], "{typed}");
    }
}

#[test]
fn every_starter_is_valid_and_wholly_in_each_language() {
    let member = Member {
        id: uuid::Uuid::nil().into(),
        email: "owner@firm.test".parse().unwrap(),
        name: None,
        role: Role::Owner,
        sessions_from: Timestamp::UNIX_EPOCH,
    };
    let settings = Settings::starting("Firm".to_owned(), TimeZone::UTC);
    for starter in starter::all(English) {
        let choices = starter
            .items
            .iter()
            .flat_map(|it| &it.question)
            .flat_map(|it| &it.choices);
        let wordings = starter.items.iter().flat_map(|it| {
            [
                Some(&it.title),
                it.description.as_ref(),
                it.section.as_ref(),
            ]
        });
        for words in wordings
            .flatten()
            .chain(choices)
            .chain(&starter.title)
            .chain(&starter.message)
        {
            let [french, ..] =
                [French, German, Spanish].map(|it| starter::translate(words, it).expect(words));
            assert_eq!(starter::translate(french, English), Some(words.as_str()));
        }
    }
    for starter in Language::ALL.into_iter().flat_map(starter::all) {
        let form = starter.fill(RequestForm {
            email: "client@example.test".to_owned(),
            deadline: "2027-02-01".to_owned(),
            ..RequestForm::default()
        });
        form.parse(&member, &settings, &|_| None, Date::constant(2027, 1, 4))
            .unwrap();
    }
}
