//! Reads `looks.toml`, which gives every person a shape and a ramp for each layer.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::paint::Style;

/// A shape and the name of a ramp, for each layer.
type Look = BTreeMap<String, (String, String)>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Cast {
    layers: BTreeMap<String, Layer>,
    looks: Vec<Look>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Layer {
    /// The characters that stand for this layer's colours in the grids.
    slots: String,
    /// For each name, one palette character per slot.
    ramps: BTreeMap<String, String>,
}

/// One style per look, in the order of the rows of `cast.png`.
pub fn styles(text: &str, base: &Style) -> Result<Vec<Style>> {
    let cast: Cast = toml::from_str(text)?;
    let looks = cast.looks.iter().enumerate();
    looks.map(|(row, look)| cast.style(look, base).with_context(|| format!("look {row}"))).collect()
}

impl Cast {
    fn style(&self, look: &Look, base: &Style) -> Result<Style> {
        let mut style = base.clone();
        for (name, layer) in &self.layers {
            let (shape, ramp) = look.get(name).with_context(|| format!("no {name} is given"))?;
            let colours = layer.ramps.get(ramp).with_context(|| format!("{name} has no ramp named {ramp}"))?;
            ensure!(
                colours.chars().count() == layer.slots.chars().count(),
                "the ramp {ramp} needs one colour for each of `{}`",
                layer.slots
            );
            style = style.swapped(layer.slots.chars().zip(colours.chars()))?;
            style.shapes.insert(name.clone(), shape.clone());
        }
        Ok(style)
    }
}
