//! Signed files (`.p7m`), which wrap a document in PKCS #7. The signature is not verified.
//!
//! Signing tools write BER, with open lengths and the document in pieces, which crates for DER refuse.

use super::DecodeError;

const SIGNED_DATA: &[u8] = b"\x06\x09\x2A\x86\x48\x86\xF7\x0D\x01\x07\x02";
const OCTETS: u8 = 0x04;
const FIRST_OPTION: u8 = 0xA0;
const MAX_DEPTH: usize = 32;

pub fn is_signed(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\x30")
        && bytes
            .windows(SIGNED_DATA.len())
            .take(8)
            .any(|part| part == SIGNED_DATA)
}

pub fn document(mut bytes: &[u8]) -> Result<Vec<u8>, DecodeError> {
    let whole = Element::take(&mut bytes, 0).ok_or(DecodeError::Damaged)?;
    // ContentInfo, its content, SignedData, and that one's third part.
    let wrapper = [1, 0, 2]
        .iter()
        .try_fold(&whole, |element, &position| element.parts.get(position));
    let content = wrapper
        .ok_or(DecodeError::Damaged)?
        .parts
        .iter()
        .find(|part| part.tag == FIRST_OPTION);
    Ok(content.ok_or(DecodeError::OnlySignature)?.octets())
}

struct Element<'a> {
    tag: u8,
    value: &'a [u8],
    parts: Vec<Element<'a>>,
}

impl<'a> Element<'a> {
    fn take(rest: &mut &'a [u8], depth: usize) -> Option<Self> {
        let &[tag, first] = rest.split_off(..2)? else {
            return None;
        };
        let length = match first {
            _ if depth > MAX_DEPTH => return None,
            0x80 => None,
            ..0x80 => Some(usize::from(first)),
            _ => {
                let digits = rest.split_off(..usize::from(first & 0x7F))?;
                Some(digits.iter().try_fold(0_usize, |sum, &digit| {
                    Some(sum.checked_mul(256)? + usize::from(digit))
                })?)
            }
        };
        let mut parts = Vec::new();
        let Some(length) = length else {
            while !rest.starts_with(&[0, 0]) {
                parts.push(Self::take(rest, depth + 1)?);
            }
            rest.split_off(..2)?;
            return Some(Self {
                tag,
                value: &[],
                parts,
            });
        };
        let value = rest.split_off(..length)?;
        let has_parts = tag & 0x20 != 0;
        let mut inside = value;
        while has_parts && !inside.is_empty() {
            parts.push(Self::take(&mut inside, depth + 1)?);
        }
        Some(Self { tag, value, parts })
    }

    fn octets(&self) -> Vec<u8> {
        if self.tag == OCTETS {
            self.value.to_vec()
        } else {
            self.parts.iter().flat_map(Self::octets).collect()
        }
    }
}
