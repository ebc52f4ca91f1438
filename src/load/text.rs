//! What the text formats share: a cursor that reads words and numbers from bytes, and a way to cut a file
//! into chunks of whole lines that can be read in parallel. A line ends with LF, CRLF or CR.

use std::ops::Range;

use memchr::{memchr2, memchr2_iter};

/// A position in some text. Only [`Cursor::next_line`] and [`Cursor::skip_empty_lines`] cross a line end.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cursor<'a> {
    text: &'a [u8],
    /// The offset of the next byte.
    pub at: usize,
}

impl<'a> Cursor<'a> {
    /// A cursor over a range of `text`. Its offsets count from the start of `text`.
    pub fn new(text: &'a [u8], range: Range<usize>) -> Self {
        Self { text: &text[..range.end], at: range.start }
    }

    /// A cursor at the start of `text`.
    pub fn over(text: &'a [u8]) -> Self {
        Self { text, at: 0 }
    }

    /// Whether all of the text has been read.
    #[inline(always)]
    pub fn is_done(&self) -> bool {
        self.at >= self.text.len()
    }

    /// The next byte. The text's end reads as a line end.
    #[inline(always)]
    pub fn peek(&self) -> u8 {
        self.text.get(self.at).copied().unwrap_or(b'\n')
    }

    /// Steps over `byte`, which is not a line end, if it comes next.
    #[inline(always)]
    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        if found {
            self.at += 1;
        }
        found
    }

    /// Steps over spaces, tabs and other control characters, and returns the byte after them.
    #[inline(always)]
    pub fn skip_blanks(&mut self) -> u8 {
        loop {
            let byte = self.peek();
            if byte > b' ' || is_line_end(byte) {
                return byte;
            }
            self.at += 1;
        }
    }

    /// Whether only blanks are left on this line.
    #[inline(always)]
    pub fn at_line_end(&mut self) -> bool {
        self.skip_blanks() <= b' '
    }

    /// Moves to the start of the next line, past whatever is left of this one.
    #[inline(always)]
    pub fn next_line(&mut self) {
        if !is_line_end(self.peek()) {
            self.at = line_end(self.text, self.at);
        }
        let crlf = self.peek() == b'\r' && self.text.get(self.at + 1) == Some(&b'\n');
        self.at = (self.at + if crlf { 2 } else { 1 }).min(self.text.len());
    }

    /// Moves to the next word, on whichever line it is. Returns whether there is one.
    #[inline(always)]
    pub fn skip_empty_lines(&mut self) -> bool {
        while self.text.get(self.at).is_some_and(|&byte| byte <= b' ') {
            self.at += 1;
        }
        !self.is_done()
    }

    /// The next word on this line; empty at the line's end.
    #[inline(always)]
    pub fn word(&mut self) -> &'a [u8] {
        self.skip_blanks();
        let start = self.at;
        while self.peek() > b' ' {
            self.at += 1;
        }
        &self.text[start..self.at]
    }

    /// What is left of this line, without blanks around it.
    pub fn rest_of_line(&mut self) -> &'a [u8] {
        self.skip_blanks();
        let start = self.at;
        self.at = line_end(self.text, start);
        let rest = &self.text[start..self.at];
        &rest[..rest.iter().rposition(|&byte| byte > b' ').map_or(0, |last| last + 1)]
    }

    /// The next word as an integer. If it is none, the cursor stops in front of it.
    #[inline(always)]
    pub fn integer(&mut self) -> Option<i64> {
        self.skip_blanks();
        let mut ahead = *self;
        let value = ahead.leading_integer().filter(|_| ahead.peek() <= b' ')?;
        *self = ahead;
        Some(value)
    }

    /// An integer of up to 16 digits that starts right here, whatever follows it.
    #[inline(always)]
    pub fn leading_integer(&mut self) -> Option<i64> {
        let (value, count) = self.digits();
        if count > 0 { Some(value as i64) } else { self.signed_integer() }
    }

    #[inline(always)]
    fn signed_integer(&mut self) -> Option<i64> {
        let mut ahead = *self;
        let sign = if ahead.eat(b'-') { -1 } else { i64::from(ahead.eat(b'+')) };
        let (value, count) = ahead.digits();
        (count > 0).then(|| {
            *self = ahead;
            sign * value as i64
        })
    }

    /// The next word as a number, correctly rounded. If it is none, the cursor stops in front of it.
    ///
    /// It may have a decimal comma, be `nan` or `inf` in any C library's spelling, or touch a `#` comment.
    #[inline(always)]
    pub fn number(&mut self) -> Option<f64> {
        self.skip_blanks();
        let start = self.at;
        let negative = self.eat(b'-');
        let (mut mantissa, mut length) = (0u64, 0);
        while self.peek().is_ascii_digit() {
            mantissa = mantissa.wrapping_mul(10).wrapping_add(u64::from(self.peek() - b'0'));
            (self.at, length) = (self.at + 1, length + 1);
        }
        let mut decimals = 0;
        if matches!(self.peek(), b'.' | b',') {
            self.at += 1;
            let fraction;
            (fraction, decimals) = self.digits();
            mantissa = mantissa.wrapping_mul(POWERS_OF_TEN[decimals]).wrapping_add(fraction);
        }
        // Up to 15 digits, both operands are exact, so the quotient is correctly rounded (Clinger, 1990).
        if self.peek() <= b' ' && (1..=15).contains(&(length + decimals)) {
            let size = mantissa as i64 as f64 / POWERS_OF_TEN[decimals] as i64 as f64;
            return Some(f64::from_bits(size.to_bits() | u64::from(negative) << 63));
        }
        self.at = start;
        let (value, length) = unusual_number(&self.text[start..])?;
        self.at += length;
        Some(value)
    }

    /// Says what stands where [`Cursor::number`] or [`Cursor::integer`] found no number.
    #[cold]
    pub fn not_a_number(mut self) -> String {
        match self.word() {
            [] => "a number is missing".into(),
            word => format!("expected a number, found {}", quoted(word)),
        }
    }

    /// Reads up to 16 digits, and returns their value and how many they are.
    #[inline(always)]
    fn digits(&mut self) -> (u64, usize) {
        let (high, count) = self.eight_digits();
        if count < 8 {
            return (high, count);
        }
        let (low, more) = self.eight_digits();
        (high * POWERS_OF_TEN[more] + low, count + more)
    }

    /// Reads up to eight digits at once, as the bytes of one integer, so that no branch depends on how many
    /// they are (Lemire, "Number parsing at a gigabyte per second", 2021).
    #[inline(always)]
    fn eight_digits(&mut self) -> (u64, usize) {
        const EACH: u64 = 0x0101_0101_0101_0101;
        let rest = &self.text[self.at..];
        let bytes = rest.first_chunk().copied().unwrap_or_else(|| padded(rest));
        let digits = u64::from_le_bytes(bytes) ^ (EACH * b'0' as u64);
        let above_nine = (digits.wrapping_add(EACH * 0x76) | digits) & (EACH * 0x80);
        let count = above_nine.trailing_zeros() as usize / 8;
        self.at += count;
        let digits = digits.unbounded_shl(64 - 8 * count as u32);
        let pairs = digits.wrapping_mul((10 << 8) + 1) >> 8 & 0x00ff_00ff_00ff_00ff;
        let fours = pairs.wrapping_mul((100 << 16) + 1) >> 16 & 0x0000_ffff_0000_ffff;
        (fours.wrapping_mul((10_000 << 32) + 1) >> 32, count)
    }
}

const POWERS_OF_TEN: [u64; 17] = {
    let (mut powers, mut k) = ([1; 17], 1);
    while k < powers.len() {
        powers[k] = 10 * powers[k - 1];
        k += 1;
    }
    powers
};

#[cold]
fn padded(rest: &[u8]) -> [u8; 8] {
    std::array::from_fn(|k| rest.get(k).copied().unwrap_or(0))
}

/// The number that `text` starts with and its length, for all but short plain decimals.
#[inline(never)]
fn unusual_number(text: &[u8]) -> Option<(f64, usize)> {
    if let Ok((value, length)) = fast_float2::parse_partial(text)
        && text.get(length).is_none_or(|&byte| byte <= b' ')
    {
        return Some((value, length));
    }
    let word = Cursor::over(text).word();
    let number = word.split(|&byte| byte == b'#').next()?;
    let after = &word[number.len()..];
    // Microsoft's C libraries print 1.#INF, -1.#IND, 1.#QNAN and -nan(ind).
    let microsoft = [&b"#IN"[..], b"#QNAN", b"#SNAN"].iter().any(|mark| after.starts_with(mark));
    if microsoft && number.ends_with(b".") || memchr::memmem::find(number, b"nan(").is_some_and(|at| at < 2) {
        return Some((f64::NAN, word.len()));
    }
    // A comma at the end separates; any other is a decimal comma.
    let digits = number.strip_suffix(b",").unwrap_or(number);
    let digits: Vec<u8> = digits.iter().map(|&byte| if byte == b',' { b'.' } else { byte }).collect();
    Some((fast_float2::parse(digits).ok()?, number.len()))
}

#[inline(always)]
fn is_line_end(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

fn line_end(text: &[u8], from: usize) -> usize {
    memchr2(b'\n', b'\r', &text[from..]).map_or(text.len(), |length| from + length)
}

/// Cuts `text[start..]` into ranges of whole lines, about `size` bytes each. A line that ends in a backslash
/// stays with the next, as OBJ needs.
pub(super) fn chunks(text: &[u8], start: usize, size: usize) -> Vec<Range<usize>> {
    let mut cursor = Cursor::new(text, start..text.len());
    let mut chunks = Vec::new();
    while !cursor.is_done() {
        let start = cursor.at;
        cursor.at = (start + size).min(text.len());
        // The first line may have been entered after its backslash.
        cursor.next_line();
        while !cursor.is_done() {
            let continues = cursor.rest_of_line().ends_with(b"\\");
            cursor.next_line();
            if !continues {
                break;
            }
        }
        chunks.push(start..cursor.at);
    }
    chunks
}

/// The line, counted from 1, that holds the byte at `offset`.
pub(super) fn line_number(text: &[u8], offset: usize) -> usize {
    let ends = memchr2_iter(b'\n', b'\r', &text[..offset.min(text.len())]);
    1 + ends.filter(|&at| !text[at..].starts_with(b"\r\n")).count()
}

/// Whether `offset` is in a last line that has no line end, as in a file that was cut off.
pub(super) fn in_unfinished_line(text: &[u8], offset: usize) -> bool {
    line_end(text, offset.min(text.len())) == text.len()
}

/// As much of a keyword as fits into `buffer`, in lower case.
pub(super) fn lower_case<'a>(keyword: &[u8], buffer: &'a mut [u8; 16]) -> &'a [u8] {
    buffer.iter_mut().zip(keyword).for_each(|(lower, byte)| *lower = byte.to_ascii_lowercase());
    &buffer[..keyword.len().min(16)]
}

/// Text with plain spaces for the no-break spaces that come with copying from a web page.
pub(super) fn with_plain_spaces(text: &[u8]) -> Vec<u8> {
    let mut plain = text.to_vec();
    memchr::memmem::find_iter(text, "\u{a0}").for_each(|at| plain[at..at + 2].fill(b' '));
    plain
}

/// Bytes as text: UTF-8 if they are that, and else Latin-1, in which different names stay different.
pub(super) fn to_string(name: &[u8]) -> String {
    str::from_utf8(name).map_or_else(|_| name.iter().copied().map(char::from).collect(), String::from)
}

/// The most bytes of an object's name, which may be copied for each of millions of parts or instances.
pub(super) const LONGEST_NAME: usize = 512;

/// A name cut to [`LONGEST_NAME`].
pub(super) fn short_name(name: &str) -> String {
    to_string(cut(name.as_bytes(), LONGEST_NAME))
}

/// At most `longest` bytes of some text. A cut inside a character would make all of it read as Latin-1.
pub(super) fn cut(text: &[u8], longest: usize) -> &[u8] {
    let start = &text[..text.len().min(longest)];
    match str::from_utf8(start) {
        Err(error) if text.len() > longest && error.error_len().is_none() => &start[..error.valid_up_to()],
        _ => start,
    }
}

/// A word or name from a file, in quotes and short enough for a message.
pub(super) fn quoted(word: &[u8]) -> String {
    const LONGEST: usize = 200;
    let mut text = to_string(cut(word, 8 * LONGEST));
    if let Some((end, _)) = text.char_indices().nth(LONGEST) {
        text.replace_range(end.., "...");
    }
    format!("\"{text}\"")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cursor(text: &str) -> Cursor<'_> {
        Cursor::new(text.as_bytes(), 0..text.len())
    }

    #[test]
    fn numbers_round_as_the_standard_library_does() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..50_000 {
            let value = (random.f64() - 0.5) * POWERS_OF_TEN[random.usize(..12)] as f64;
            let decimals = random.usize(..20);
            for word in [format!("{value:.decimals$}"), format!("{value:+.decimals$e}")] {
                let expected = word.parse::<f64>().ok().map(f64::to_bits);
                assert_eq!(cursor(&word).number().map(f64::to_bits), expected, "{word}");
                assert_eq!(cursor(&word.replace('.', ",")).number().map(f64::to_bits), expected, "{word}");
            }
        }
    }

    #[test]
    fn every_spelling_of_a_number_is_read() {
        let mut text = cursor("1e-3 1E+003\t.5  5. +1 -,25 2.5, 7# comment");
        let numbers: Vec<f64> = std::iter::from_fn(|| text.number()).collect();
        assert_eq!(numbers, [0.001, 1000.0, 0.5, 5.0, 1.0, -0.25, 2.5, 7.0]);
        for word in ["nan", "-inf", "Infinity", "1.#INF00", "-1.#IND", "1.#QNAN", "-nan(ind)", "1e999"] {
            assert!(!cursor(word).number().unwrap().is_finite(), "{word}");
        }
    }

    #[test]
    fn a_word_that_is_no_number_is_left_unread() {
        for word in ["1.2.3", "-", ".", "1e", "oops", "1,2,3", "1,000.5", "--1", "1x"] {
            let mut text = cursor(word);
            assert_eq!((text.number(), text.integer(), text.word()), (None, None, word.as_bytes()));
        }
    }

    #[test]
    fn integers_have_a_sign_and_up_to_sixteen_digits() {
        let mut text = cursor("0 -12 +12345678 1234567890123456 12345678901234567");
        let integers: Vec<i64> = std::iter::from_fn(|| text.integer()).collect();
        assert_eq!(integers, [0, -12, 12_345_678, 1_234_567_890_123_456]);
    }

    #[test]
    fn all_three_line_ends_count_once() {
        let text = b"a\nb\r\nc\rd";
        assert_eq!([0, 2, 4, 5, 7].map(|offset| line_number(text, offset)), [1, 2, 2, 3, 4]);
        assert_eq!([5, 7].map(|offset| in_unfinished_line(text, offset)), [false, true]);
    }

    #[test]
    fn chunks_keep_lines_and_continuations_whole() {
        let text = b"one\r\ntwo \\\r\nthree\\ \nfour\rfive\nsix\nseven";
        for size in 0..text.len() {
            let chunks = chunks(text, 0, size);
            assert_eq!(chunks.iter().map(Range::len).sum::<usize>(), text.len());
            assert!(chunks.iter().all(|chunk| [0, 5, 25, 30, 34].contains(&chunk.start)), "{chunks:?}");
        }
    }
}
