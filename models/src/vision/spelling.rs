//! Turns a network's likeliest letter at each step into text.

#[derive(Clone, Debug, Default)]
pub struct Reading {
    pub text: String,
    /// The mean probability of its characters.
    pub confidence: f32,
    /// That of its least likely letter or digit.
    pub weakest: f32,
}

impl Reading {
    /// The first entry of the alphabet stands for "nothing here", and parts two letters that are the same.
    pub(super) fn of(steps: impl Iterator<Item = (usize, f32)>, alphabet: &[String]) -> Self {
        let mut letters: Vec<(&str, f32)> = Vec::new();
        let mut previous = 0;
        for (class, probability) in steps {
            match letters.last_mut() {
                _ if class == 0 => {}
                Some((_, best)) if class == previous => *best = best.max(probability),
                _ => letters.push((&alphabet[class], probability)),
            }
            previous = class;
        }
        let total: f32 = letters.iter().map(|(_, probability)| probability).sum();
        let telling = letters
            .iter()
            .filter(|(letter, _)| letter.starts_with(char::is_alphanumeric));
        Self {
            text: letters
                .iter()
                .map(|&(letter, _)| letter)
                .collect::<String>()
                .trim()
                .to_owned(),
            confidence: total / letters.len().max(1) as f32,
            weakest: telling.fold(1.0, |least, &(_, probability)| probability.min(least)),
        }
    }
}
