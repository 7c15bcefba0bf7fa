//! Sample papers, laid out as real ones are. Every name and figure is made up.

use jiff::{ToSpan, civil::Date};
use sheaf_domain::date::in_words;

use super::page::{BLACK, Colour, GREY, PALE, Page, Style, WHITE};

const LEFT: f32 = 50.0;
const RIGHT: f32 = 545.0;
const LINE: f32 = 22.0;
const TEXT: Style = Style::plain(10.5, BLACK);
const STRONG: Style = Style::bold(10.5, BLACK);

/// `month` is its first day, here and below.
pub fn payslip(holder: &str, month: Date, gross: i64) -> Vec<u8> {
    let mut page = letterhead("Example Works Ltd", "Payslip", [0.13, 0.27, 0.53], holder);
    details(
        &mut page,
        &[
            ("Employee name", holder),
            ("Pay period", &month.strftime("%B %Y").to_string()),
            ("Pay date", &in_words(month.last_of_month())),
            ("Tax code", "1257L"),
        ],
    );
    let (tax, insurance, pension) = (gross * 13 / 100, gross * 5 / 100, gross * 4 / 100);
    let months = i64::from((month.month() + 8) % 12 + 1);
    let row = |what: &str, pence| vec![what.to_owned(), money(pence), money(pence * months)];
    let end = table(
        &mut page,
        270.0,
        &["Payments", "This period", "Year to date"],
        &[row("Basic pay", gross), row("Gross pay", gross)],
    );
    let deductions = [
        row("Income tax", tax),
        row("National Insurance", insurance),
        row("Pension", pension),
    ];
    let end = table(
        &mut page,
        end + LINE,
        &["Deductions", "This period", "Year to date"],
        &deductions,
    );
    total(
        &mut page,
        end + LINE,
        "Net pay",
        gross - tax - insurance - pension,
    );
    page.into_pdf()
}

pub fn statement(holder: &str, month: Date, account: &str) -> Vec<u8> {
    const PAYEES: [&str; 6] = [
        "Card payment, grocer",
        "Direct debit, energy",
        "Card payment, rail fare",
        "Standing order, rent",
        "Card payment, chemist",
        "Cash withdrawal",
    ];
    let mut page = letterhead(
        "Example Bank plc",
        "Current account statement",
        [0.0, 0.42, 0.4],
        holder,
    );
    let mut balance = 310_450 + 7_919 * i64::from(month.month());
    let period = format!(
        "{} to {}",
        month.strftime("%-d %b %Y"),
        month.last_of_month().strftime("%-d %b %Y")
    );
    details(
        &mut page,
        &[
            ("Statement period", &period),
            ("Account number", account),
            ("Sort code", "00-00-00"),
            ("Opening balance", &money(balance)),
        ],
    );
    let entry = |(day, payee): (i64, &&str)| {
        let pence = (day * 7_331 + i64::from(month.month()) * 1_237) % 9_000 + 450;
        balance -= pence;
        vec![
            format!(
                "{}   {payee}",
                month.saturating_add(day.days()).strftime("%d %b")
            ),
            money(pence),
            money(balance),
        ]
    };
    let rows: Vec<_> = (1..27)
        .step_by(2)
        .zip(PAYEES.iter().cycle())
        .map(entry)
        .collect();
    let end = table(
        &mut page,
        270.0,
        &["Date and description", "Paid out", "Balance"],
        &rows,
    );
    total(&mut page, end + LINE, "Closing balance", balance);
    page.into_pdf()
}

pub fn bill(holder: &str, month: Date) -> Vec<u8> {
    let mut page = letterhead(
        "Example Energy",
        "Your electricity bill",
        [0.72, 0.27, 0.06],
        holder,
    );
    details(
        &mut page,
        &[
            ("Bill date", &in_words(month.last_of_month())),
            ("Supply address", "1 Example Road"),
            ("Meter reading", "10450"),
            ("Electricity used", "310 kWh"),
        ],
    );
    let charges = [
        ("Unit rate 24.5p per kWh", 7_595),
        ("Standing charge", 1_830),
        ("VAT at 5%", 471),
    ];
    let rows = charges.map(|(what, pence)| vec![what.to_owned(), money(pence)]);
    let end = table(&mut page, 270.0, &["Your charges", "Amount"], &rows);
    total(
        &mut page,
        end + LINE,
        "Amount due",
        charges.iter().map(|(_, pence)| pence).sum(),
    );
    page.into_pdf()
}

pub fn invoice(customer: &str, month: Date, number: u8) -> Vec<u8> {
    let suppliers = [
        ("Example Coffee Roasters", [0.36, 0.22, 0.12]),
        ("Example Dairy Ltd", [0.16, 0.44, 0.7]),
        ("Example Packaging Ltd", [0.25, 0.45, 0.18]),
    ];
    let (supplier, colour) = suppliers[usize::from(number) % suppliers.len()];
    let mut page = letterhead(supplier, "Invoice", colour, customer);
    let day = month.saturating_add((3 * i64::from(number)).days());
    let due = in_words(day.saturating_add(30.days()));
    details(
        &mut page,
        &[
            (
                "Invoice number",
                &format!("INV-{}", 4_100 + 37 * u32::from(number)),
            ),
            ("Invoice date", &in_words(day)),
            ("Due date", &due),
        ],
    );
    let goods = 8_400 + 3_170 * i64::from(number);
    let rows = [
        ("Goods as delivered", goods),
        ("Delivery", 650 + 35 * i64::from(number)),
        ("VAT at 20%", goods / 5),
    ];
    let cells = rows.map(|(what, pence)| vec![what.to_owned(), money(pence)]);
    let end = table(&mut page, 270.0, &["Description", "Amount"], &cells);
    total(
        &mut page,
        end + LINE,
        "Total due",
        rows.iter().map(|(_, pence)| pence).sum(),
    );
    page.into_pdf()
}

fn letterhead(issuer: &str, title: &str, colour: Colour, to: &str) -> Page {
    let mut page = Page::default();
    page.fill([0.0, 0.0, 595.0, 84.0], colour);
    page.fill([LEFT, 28.0, 28.0, 28.0], WHITE);
    page.fill([LEFT + 14.0, 42.0, 14.0, 14.0], colour);
    page.write(LEFT + 40.0, 49.0, Style::bold(19.0, WHITE), issuer);
    page.write(LEFT, 128.0, Style::bold(21.0, colour), title);
    for (line, words) in (0_u8..).zip([to, "1 Example Road", "Exampleton", "EX1 1AA"]) {
        page.write(
            LEFT,
            168.0 + 16.0 * f32::from(line),
            Style::plain(11.5, BLACK),
            words,
        );
    }
    page.fill([LEFT, 790.0, RIGHT - LEFT, 0.5], GREY);
    page.write(
        LEFT,
        806.0,
        Style::plain(8.0, GREY),
        "A sample for trying Sheaf. It stands for no real person or business.",
    );
    page
}

fn details(page: &mut Page, pairs: &[(&str, &str)]) {
    page.fill([280.0, 150.0, RIGHT - 280.0, 88.0], PALE);
    for (line, (label, value)) in (0_u8..).zip(pairs) {
        let baseline = 170.0 + 18.0 * f32::from(line);
        page.write(290.0, baseline, Style::plain(10.0, GREY), label);
        page.write(385.0, baseline, Style::bold(10.0, BLACK), value);
    }
}

/// The first column has words and the others figures. Gives where it ends.
fn table(page: &mut Page, top: f32, headings: &[&str], rows: &[Vec<String>]) -> f32 {
    let right_of = |from_last: u8| RIGHT - 8.0 - 105.0 * f32::from(from_last);
    page.fill([LEFT, top, RIGHT - LEFT, LINE], PALE);
    page.write(LEFT + 8.0, top + 15.0, STRONG, headings[0]);
    for (from_last, heading) in (0..).zip(headings[1..].iter().rev()) {
        page.write(
            right_of(from_last) - 5.4 * heading.len() as f32,
            top + 15.0,
            STRONG,
            heading,
        );
    }
    let mut top = top + LINE;
    for row in rows {
        page.write(LEFT + 8.0, top + 15.0, TEXT, &row[0]);
        for (from_last, figure) in (0..).zip(row[1..].iter().rev()) {
            page.figure(right_of(from_last), top + 15.0, TEXT, figure);
        }
        top += LINE;
        page.fill([LEFT, top, RIGHT - LEFT, 0.6], PALE);
    }
    top
}

fn total(page: &mut Page, top: f32, label: &str, pence: i64) {
    let style = Style::bold(13.0, BLACK);
    page.fill([325.0, top, RIGHT - 325.0, 34.0], PALE);
    page.write(335.0, top + 22.0, style, label);
    page.figure(RIGHT - 8.0, top + 22.0, style, &money(pence));
}

fn money(pence: i64) -> String {
    match (pence / 100_000, pence / 100 % 1_000, pence % 100) {
        (0, pounds, pence) => format!("{pounds}.{pence:02}"),
        (thousands, pounds, pence) => format!("{thousands},{pounds:03}.{pence:02}"),
    }
}
