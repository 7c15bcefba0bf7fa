use jiff::{ToSpan, civil::Date};
use proptest::prelude::*;
use sheaf_domain::{
    cadence::CadenceForm,
    date,
    email::Address,
    media::{self, Media},
    text,
};

fn any_date() -> impl Strategy<Value = Date> {
    (0..20_000).prop_map(|days: i32| Date::constant(2020, 1, 1).saturating_add(days.days()))
}

proptest! {
    #![proptest_config(crate::seeded(500))]

    #[test]
    fn a_date_is_read_rightly_in_every_unambiguous_spelling(day in any_date()) {
        for format in ["%F", " %Y/%m/%d ", "%-d %B %Y", "%b %-d, %Y", "%A %d-%b-%Y", "%FT23:59:59+13:00", "%Y-%-m-%-d"] {
            prop_assert_eq!(date::parse(&day.strftime(format).to_string()), Ok(day), "{}", format);
        }
    }

    #[test]
    fn a_date_in_numbers_is_read_rightly_or_called_ambiguous(day in any_date(), format in "%d/%m/%Y|%m/%d/%Y|%-d\\.%-m\\.%Y") {
        match date::parse(&day.strftime(&format).to_string()) {
            Ok(read) => prop_assert_eq!(read, day),
            Err(why) => prop_assert!(day.day() <= 12 && why.contains(&date::in_words(day))),
        }
    }

    #[test]
    fn an_address_is_the_same_however_it_is_pasted(plain in "[a-z0-9]{1,8}([.+'_-][a-z0-9]{1,5})?@[a-z]{1,8}\\.(com|co\\.uk)") {
        let spellings = [format!(" {plain}\t"), plain.to_uppercase(), format!("\"Last, First\" <{plain}>;"), format!("mailto:{plain}")];
        for pasted in spellings {
            prop_assert_eq!(pasted.parse::<Address>().map(|address| address.to_string()), Ok(plain.clone()));
        }
    }

    #[test]
    fn an_accepted_address_is_one_safe_ascii_mailbox(typed in "[a-zé<>\", ;\r\n.]{0,6}@[a-zü.,> -]{0,6}\\.[a-z]{2}") {
        if let Ok(address) = typed.parse::<Address>() {
            prop_assert!(address.as_str().bytes().all(|byte| byte.is_ascii_graphic() && !b"<>\",;".contains(&byte)));
            prop_assert_eq!(address.as_str().parse(), Ok(address.clone()));
        }
    }

    #[test]
    fn a_cadence_is_the_same_with_any_separator_and_order(days in prop::collection::vec(1_u16..=365, 0..12), joint in ", | |;| and |/") {
        let typed = days.iter().map(u16::to_string).collect::<Vec<_>>().join(&joint);
        let cadence = CadenceForm { after_sending: typed, before_deadline: String::new() }.parse().unwrap();
prop_assert!(cadence.after_sending().is_sorted());
prop_assert!(days.iter().all(|day| cadence.after_sending().contains(day)));
        prop_assert_eq!(CadenceForm::from(&cadence).parse(), Ok(cadence));
    }

    #[test]
    fn any_text_becomes_one_tidy_line_and_a_plain_file_name(typed in "(\\PC|[\r\n\t\0/\\\\.\u{202E}]){0,300}") {
        if let Ok(Some(line)) = text::line(&typed, 300) {
prop_assert!(!line.contains(char::is_control), "{:?}", line);
prop_assert!(!line.contains('\u{202E}'), "{:?}", line);
prop_assert!(line.trim() == line, "{:?}", line);
        }
        let name = media::file_name(&typed);
prop_assert!(!name.is_empty());
prop_assert!(name.len() < 200);
prop_assert!(!name.contains(['/', '\\', '\0']));
        let _ = (date::parse(&typed), typed.parse::<Address>());
    }

    #[test]
    fn no_bytes_and_name_give_a_file_that_a_computer_would_run(
        start in prop::sample::select(vec![&b""[..], b"PK\x03\x04word/", b"%PDF-", b"\xD0\xCF\x11\xE0", b"\xFF\xD8\xFF", b"echo"]),
        rest in prop::collection::vec(any::<u8>(), 0..40),
        ending in "exe|bat|js|html|svg|msi|jar|pdf|doc|csv",
    ) {
        if let Ok(media) = Media::of(&[start, &rest].concat(), &format!("file.{ending}")) {
            let saved_as = format!("file.{}", media.extension);
prop_assert!(media::admit(&saved_as, 1).is_ok());
prop_assert!(!["html", "svg"].contains(&media.extension.as_str()));
        }
    }
}
