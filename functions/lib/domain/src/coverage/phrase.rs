//! Reads a span of time out of everyday words, in English, French, German, Spanish or Dutch.

use jiff::{ToSpan, civil::Date};

use crate::{date, findings::Period, invalid::Reason};

const MONTHS: [&str; 12] = [
    "january jan janvier janv januar enero januari",
    "february feb fevrier fevr februar febrero februari",
    "march mar mars marz marzo maart",
    "april apr avril abril",
    "may mai mayo mei",
    "june jun juin juni junio",
    "july jul juillet juli julio",
    "august aug aout agosto augustus",
    "september sep sept septembre septiembre",
    "october oct octobre oktober octubre",
    "november nov novembre noviembre",
    "december dec decembre dezember diciembre",
];
const NUMBERS: [(u8, &str); 10] = [
    (1, "one"),
    (2, "two deux zwei dos twee"),
    (3, "three trois drei tres drie"),
    (4, "four quatre vier cuatro"),
    (5, "five cinq funf cinco vijf"),
    (6, "six sechs seis zes"),
    (8, "eight huit acht ocho"),
    (9, "nine neuf neun nueve negen"),
    (12, "twelve douze zwolf doce twaalf"),
    (13, "thirteen"),
];
const LAST: &str = "last latest recent past previous dernier derniers dernieres letzte letzten ultimo ultimos ultimas laatste afgelopen";
const FILLERS: &str = "most full complete calendar consecutive monthly weekly bank pay wage salary account current savings checking credit card business personal";
const MONTH: &str = "month months mois monat monate monaten mes meses maand maanden";
const WEEKS: &str = "weeks semaines wochen semanas weken";
const YEAR: &str = "years ans annees jahre jahren anos jaar";
const UNTIL: &str = "to through thru until till a au bis al hasta tot";
const SINCE: &str = "since depuis seit desde sinds";
const OPEN_ENDED: &str =
    "from after before onwards to until up ending ended by ab bis hasta jusqu vanaf";
const TAX: &str = "tax financial fiscal";
/// Papers that come in a series. English ones take an s for their plural.
const SERIES: &str = "payslip slip stub paystub statement bulletin fiche releve nomina extracto kontoauszug gehaltsabrechnung lohnabrechnung loonstrook bankafschrift";
const SERIES_PLURALS: &str =
    "kontoauszuge gehaltsabrechnungen lohnabrechnungen loonstroken salarisstroken bankafschriften";
const NO_SERIES: &str =
    "financial mortgage pension annual income witness completion tax loan investment insurance";
const ONE_OF: &str = "within dated older old or any moins alter alt antiguedad ouder";
const THROUGHOUT: &str = "for covering covers cover showing each every all des der de los van";

pub struct Phrase(Vec<Word>);

enum Word {
    Text(String),
    Day(Date),
    /// 2025/26.
    TaxYear(i16),
}

pub struct Noun {
    pub is_plural: bool,
}

/// A day, a month or a quarter, whose year may be given later.
#[derive(Clone, Copy)]
struct Point {
    day: Option<i8>,
    month: i8,
    months: i32,
    year: Option<i16>,
    /// A word like "to" stands before it.
    is_end: bool,
}

impl Phrase {
    /// Fails on a date in figures that is no date, or could be two.
    pub fn new(text: &str) -> Result<Self, Reason> {
        let plain = deunicode::deunicode(text)
            .to_ascii_lowercase()
            .replace('\'', " ");
        let mut words = Vec::new();
        for typed in plain.split_whitespace() {
            let typed = typed.trim_matches(['(', ')', ',', '.', ':', ';']);
            let parts: Vec<&str> = typed.split(['-', '/', '.']).collect();
            let is_figures = parts
                .iter()
                .all(|part| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit()));
            match parts[..] {
                [a, _, c] if is_figures && (a.len() == 4 || c.len() == 4) => {
                    words.push(Word::Day(date::parse(typed)?))
                }
                [first, next] if is_figures && let Some(year) = tax_year(first, next) => {
                    words.push(Word::TaxYear(year))
                }
                _ => {
                    let spaced = typed.replace("--", "-").replace('-', " to ");
                    let texts = spaced
                        .split(|c: char| !c.is_ascii_alphanumeric())
                        .filter(|it| !it.is_empty());
                    words.extend(texts.map(|text| Word::Text(text.to_owned())));
                }
            }
        }
        Ok(Self(words))
    }

    pub fn series_noun(&self) -> Option<Noun> {
        let at = (0..self.0.len()).find(|&at| self.is_series(at))?;
        let is_plural = self.text(at).ends_with('s') || self.is(at, SERIES_PLURALS);
        (!self.has(NO_SERIES) || self.has("year") && !self.is(at.wrapping_sub(1), NO_SERIES))
            .then_some(Noun { is_plural })
    }

    pub fn asks_for_one(&self) -> bool {
        self.has(ONE_OF)
    }

    /// Whether it says "for" or "three months of", and not "from".
    pub fn says_throughout(&self) -> bool {
        (0..self.0.len()).any(|at| {
            self.is(at, THROUGHOUT) && !self.has("from")
                || self.is(at, "months")
                    && (self.is(at + 1, "of") || self.is_series(self.past_fillers(at + 1)))
        })
    }

    /// "The last three months", "3 months of", "last month" or "2 years".
    pub fn months_back(&self) -> Option<u8> {
        (0..self.0.len()).find_map(|at| {
            let unit = self.past_fillers(at + 1);
            // A hyphen was read as "to".
            let unit = unit + usize::from(self.is(unit, "to"));
            match self.number(at) {
                Some(count) if self.is(unit, MONTH) => Some(count),
                Some(count) if self.is(unit, YEAR) => Some(count.saturating_mul(12)),
                None if self.is(at, "last") && self.is(at + 1, "month") => Some(1),
                _ => None,
            }
        })
    }

    pub fn weeks_back(&self) -> Option<u8> {
        let count = |at: usize| {
            self.number(at)
                .filter(|_| self.is(self.past_fillers(at + 1), WEEKS))
        };
        (0..self.0.len()).find_map(count).filter(|&count| count > 0)
    }

    /// "The last three payslips", "The last three" or "x3, most recent".
    pub fn papers_back(&self) -> Option<u8> {
        let count = |at: usize| {
            let ends_it = at + 1 == self.0.len() && self.is(at.wrapping_sub(1), LAST);
            let counted = self
                .number(at)
                .filter(|_| ends_it || self.is_series(self.past_fillers(at + 1)));
            counted.or_else(|| self.text(at).strip_prefix('x')?.parse().ok())
        };
        (0..self.0.len()).find_map(count).filter(|_| self.has(LAST))
    }

    /// One person's papers would seem to fill the other's months.
    pub fn is_for_several_people(&self) -> bool {
        self.has("applicants everyone staff employees directors")
    }

    pub fn has_a_date(&self) -> bool {
        !self.points().is_empty() || (0..self.0.len()).any(|at| self.year(at).is_some())
    }

    /// Without `sent`, only dates that have a year and both ends.
    pub fn dates(&self, sent: Option<Date>) -> Option<Period> {
        if let Some(&Word::TaxYear(year)) =
            self.0.iter().find(|word| matches!(word, Word::TaxYear(_)))
        {
            return Some(Period {
                from: Date::new(year, 4, 6).ok()?,
                to: Date::new(year + 1, 4, 5).ok()?,
            });
        }
        let points = self.points();
        let periods = if points.is_empty() {
            self.whole_years()?
        } else {
            with_years(&points, sent)?
        };
        let (first, last) = (periods.first()?, periods.last()?);
        match periods.len() {
            1 if self.has(SINCE) => Some(Period {
                from: first.from,
                to: sent?.first_of_month().yesterday().ok()?,
            }),
            1 if self.has(OPEN_ENDED) && !self.has(SINCE)
                || first.days() == 1 && periods.len() == 1 =>
            {
                None
            }
            _ => {
                // "August and October" leaves September out.
                let follows =
                    |pair: &[Period]| pair[0].to.tomorrow().is_ok_and(|next| next == pair[1].from);
                let is_whole = periods.windows(2).all(follows)
                    || periods.len() == 2
                        && (self.has("between") || points.last().is_none_or(|it| it.is_end));
                is_whole.then_some(Period {
                    from: first.from,
                    to: last.to,
                })
            }
        }
    }

    /// A tax year starts on another day in each country.
    fn whole_years(&self) -> Option<Vec<Period>> {
        let years = (0..self.0.len()).filter_map(|at| self.year(at));
        let years = years.map(|year| Date::new(year, 1, 1).ok().map(Period::year_of));
        if self.has(TAX) { None } else { years.collect() }
    }

    fn points(&self) -> Vec<Point> {
        let mut points = Vec::new();
        for (at, word) in self.0.iter().enumerate() {
            let before = |steps: usize| at.wrapping_sub(steps);
            let quarter = self
                .text(at)
                .strip_prefix(['q', 't'])
                .and_then(|number| number.parse::<i8>().ok());
            let month = (1..)
                .zip(MONTHS)
                .find(|(_, names)| self.is(at, names))
                .map(|(month, _)| month);
            let (day, month, months) = match (word, month, quarter) {
                (Word::Day(date), ..) => {
                    points.push(Point {
                        day: Some(date.day()),
                        month: date.month(),
                        months: 1,
                        year: Some(date.year()),
                        is_end: self.is(before(1), UNTIL),
                    });
                    continue;
                }
                (_, Some(month), _) => (
                    self.day(before(1 + usize::from(self.is(before(1), "de of")))),
                    month,
                    1,
                ),
                (_, _, Some(quarter @ 1..=4)) => (None, quarter * 3 - 2, 3),
                _ => continue,
            };
            let day_after = self.day(at + 1).filter(|_| day.is_none());
            let year_at = at + 1 + usize::from(day_after.is_some());
            let year = self.year(year_at + usize::from(self.is(year_at, "de of")));
            let is_end = (1..=3).any(|steps| self.is(before(steps), UNTIL));
            // "You may send".
            let is_a_verb = self.is(at, "may")
                && year.is_none()
                && day.or(day_after).is_none()
                && !is_end
                && !self.is(at + 1, UNTIL)
                && !self.is(at + 1, MONTHS[5])
                && !self.is(at + 1, "and")
                && points.is_empty();
            if !is_a_verb {
                points.push(Point {
                    day: day.or(day_after),
                    month,
                    months,
                    year,
                    is_end,
                });
            }
        }
        points
    }

    fn text(&self, at: usize) -> &str {
        match self.0.get(at) {
            Some(Word::Text(text)) => text,
            _ => "",
        }
    }

    fn is(&self, at: usize, list: &str) -> bool {
        list.split(' ').any(|word| word == self.text(at))
    }

    fn has(&self, list: &str) -> bool {
        (0..self.0.len()).any(|at| self.is(at, list))
    }

    fn is_series(&self, at: usize) -> bool {
        let singular = self.text(at).trim_end_matches('s');
        self.is(at, SERIES_PLURALS) || SERIES.split(' ').any(|noun| noun == singular)
    }

    fn past_fillers(&self, start: usize) -> usize {
        (start..)
            .find(|&at| !self.is(at, FILLERS) && !self.is(at, LAST))
            .unwrap_or(start)
    }

    fn number(&self, at: usize) -> Option<u8> {
        let named = NUMBERS
            .iter()
            .find(|(_, names)| self.is(at, names))
            .map(|(number, _)| *number);
        let figures = self
            .text(at)
            .parse::<u16>()
            .ok()
            .filter(|&number| number < 1000);
        named.or(figures.map(|number| number.try_into().unwrap_or(u8::MAX)))
    }

    fn day(&self, at: usize) -> Option<i8> {
        let day = self
            .text(at)
            .trim_end_matches(char::is_alphabetic)
            .parse()
            .ok()?;
        (1..=31).contains(&day).then_some(day)
    }

    fn year(&self, at: usize) -> Option<i16> {
        let after = |steps: usize, list| self.is(at.wrapping_sub(steps), list);
        let is_of_an_account = after(1, "ending no number") || after(1, "in") && after(2, "ending");
        self.text(at)
            .parse()
            .ok()
            .filter(|year| (1990..2100).contains(year) && !is_of_an_account)
    }
}

fn tax_year(first: &str, next: &str) -> Option<i16> {
    let year: i16 = first
        .parse()
        .ok()
        .filter(|year| (1990..2100).contains(year))?;
    (next.parse::<i16>().ok()? % 100 == (year + 1) % 100).then_some(year)
}

/// Each point as a period. One that has no year takes it from the point after it.
fn with_years(points: &[Point], sent: Option<Date>) -> Option<Vec<Period>> {
    let mut next = sent;
    let mut periods = Vec::new();
    for point in points.iter().rev() {
        let year = point
            .year
            .or_else(|| next.map(|next| next.year() - i16::from(point.month > next.month())))?;
        let from = Date::new(year, point.month, point.day.unwrap_or(1)).ok()?;
        let to = if point.day.is_some() {
            from
        } else {
            from.saturating_add((point.months - 1).months())
                .last_of_month()
        };
        periods.insert(0, Period { from, to });
        next = Some(from);
    }
    Some(periods)
}
