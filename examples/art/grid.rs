//! Reads the text format: sprites made of pixel rows and of stamps of other sprites.

use anyhow::{Context, Result, bail, ensure};

pub struct Sprite {
    pub name: String,
    pub width: u32,
    pub height: u32,
    /// Back to front.
    pub layers: Vec<Layer>,
}

pub enum Layer {
    Rows(Vec<String>),
    Stamp(Stamp),
}

pub struct Stamp {
    /// May hold placeholders such as `{hair}`, which a look fills in.
    pub sprite: String,
    pub x: i64,
    pub y: i64,
    pub mirror: bool,
    pub swaps: Vec<(char, char)>,
}

/// The sprites of one file, in the order written.
pub fn parse(text: &str) -> Result<Vec<Sprite>> {
    let mut sprites = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        parse_line(line.trim(), &mut sprites).with_context(|| format!("line {number}"))?;
    }
    for sprite in &sprites {
        for layer in &sprite.layers {
            if let Layer::Rows(rows) = layer {
                ensure!(
                    rows.len() == sprite.height as usize,
                    "{} has {} rows, not {}",
                    sprite.name,
                    rows.len(),
                    sprite.height
                );
            }
        }
    }
    Ok(sprites)
}

fn parse_line(line: &str, sprites: &mut Vec<Sprite>) -> Result<()> {
    if line.is_empty() || line.starts_with('#') {
        return Ok(());
    }
    if let Some(header) = line.strip_prefix('@') {
        sprites.push(parse_header(header).context("expected `@ name WIDTHxHEIGHT`")?);
        return Ok(());
    }
    let sprite = sprites.last_mut().context("no `@` line comes before")?;
    if let Some(stamp) = line.strip_prefix('+') {
        sprite.layers.push(Layer::Stamp(parse_stamp(stamp)?));
        return Ok(());
    }
    let width = line.chars().count();
    ensure!(width == sprite.width as usize, "the row is {width} wide, but {} is {}", sprite.name, sprite.width);
    match sprite.layers.last_mut() {
        Some(Layer::Rows(rows)) => rows.push(line.to_owned()),
        _ => sprite.layers.push(Layer::Rows(vec![line.to_owned()])),
    }
    Ok(())
}

fn parse_header(header: &str) -> Option<Sprite> {
    let (name, size) = header.trim().split_once(' ')?;
    let (width, height) = size.trim().split_once('x')?;
    Some(Sprite { name: name.to_owned(), width: width.parse().ok()?, height: height.parse().ok()?, layers: Vec::new() })
}

fn parse_stamp(text: &str) -> Result<Stamp> {
    let words: Vec<&str> = text.split_whitespace().collect();
    let [sprite, x, y, options @ ..] = words.as_slice() else {
        bail!("expected `+ name X Y`");
    };
    let mut stamp = Stamp {
        sprite: (*sprite).to_owned(),
        x: x.parse().context("X is not a whole number")?,
        y: y.parse().context("Y is not a whole number")?,
        mirror: false,
        swaps: Vec::new(),
    };
    for option in options {
        match option.split_once('>') {
            Some((from, to)) if from.chars().count() == to.chars().count() => {
                stamp.swaps.extend(from.chars().zip(to.chars()));
            }
            None if *option == "mirror" => stamp.mirror = true,
            _ => bail!("`{option}` is neither `mirror` nor a swap such as `abc>xyz`"),
        }
    }
    Ok(stamp)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mistakes_are_named() {
        for (text, message) in [
            ("ab", "line 1: no `@` line"),
            ("@ dot", "line 1: expected `@ name"),
            ("@ dot 2x1\nabc", "line 2: the row is 3 wide"),
            ("@ dot 2x2\nab", "dot has 1 rows, not 2"),
            ("@ dot 1x1\n+ other 0 0 ab>c", "`ab>c` is neither"),
        ] {
            let error = format!("{:#}", parse(text).err().expect(text));
            assert!(error.contains(message), "{error}");
        }
    }
}
