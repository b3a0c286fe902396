//! `prices.toml`, and what a response costs.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::model::Tokens;

#[derive(Debug, Deserialize)]
pub struct Prices(BTreeMap<String, Price>);

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Price {
    input: f64,
    output: f64,
    cache_read: f64,
    long_after: Option<u64>,
    long: Option<f64>,
    long_output: Option<f64>,
    fast: Option<f64>,
}

impl Default for Prices {
    fn default() -> Self {
        Self::parse(include_str!("../../hive/prices.toml")).expect("the template is tested")
    }
}

impl Prices {
    pub fn parse(text: &str) -> Result<Self, String> {
        let prices: Self = toml::from_str(text).map_err(|error| error.to_string())?;
        let is_sound = |it: &Price| {
            [it.input, it.output, it.cache_read]
                .into_iter()
                .chain([it.long, it.long_output, it.fast].into_iter().flatten())
                .all(|it| (0.0..1e6).contains(&it))
        };
        match prices.0.iter().find(|(_, price)| !is_sound(price)) {
            Some((model, _)) => Err(format!("{model} has a figure that is negative or no number")),
            None => Ok(prices),
        }
    }

    /// Nothing for a model that is not listed. A near name is never taken, since the next version may cost otherwise.
    pub fn cost(&self, model: &str, tokens: Tokens, is_fast: bool) -> Option<f64> {
        let undated = model
            .rsplit_once('-')
            .filter(|(_, date)| date.len() == 8 && date.parse::<u32>().is_ok())
            .map_or(model, |(name, _)| name);
        let find =
            |wanted: &str| self.0.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, price)| price);
        let price = find(model).or_else(|| find(undated))?;
        let part = |count: u64, rate: f64, long: Option<f64>| {
            let past = price.long_after.map_or(0, |after| count.saturating_sub(after));
            ((count - past) as f64 + past as f64 * long.unwrap_or(1.0)) * rate / 1e6
        };
        let usd = part(tokens.input, price.input, price.long)
            + part(tokens.output, price.output, price.long_output)
            + part(tokens.cache_read, price.cache_read, price.long)
            + part(tokens.cache_write_5m, price.input * 1.25, price.long)
            + part(tokens.cache_write_1h, price.input * 2.0, price.long);
        Some(usd * price.fast.filter(|_| is_fast).unwrap_or(1.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_token_has_its_rate_and_an_unknown_model_has_none() {
        let cost =
            |model, tokens, fast| Prices::default().cost(model, tokens, fast).map(|usd| (usd * 1e6).round() / 1e6);
        let cached =
            Tokens { cache_read: 100_000, cache_write_5m: 10_000, cache_write_1h: 10_000, ..Tokens::default() };
        assert_eq!(cost("claude-opus-5", cached, false), Some(0.2125));
        assert_eq!(cost("claude-opus-5", cached, true), Some(0.425));
        let long = Tokens { input: 300_000, output: 1000, ..Tokens::default() };
        assert_eq!(cost("claude-sonnet-4-5-20250929", long, false), Some(1.215));
        assert_eq!(cost("gpt-5.3-codex", long, false), Some(0.539));
        assert_eq!(cost("claude-opus-5-99", long, false), None);
    }
}
