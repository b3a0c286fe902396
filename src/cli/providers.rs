//! `providers` and `switch`.

use anyhow::Result;

use super::{
    Place,
    args::Format,
    connection::Connection,
    output::{print_json, print_table, say, warn},
};
use crate::{
    agents::provider::Clis,
    hive::{Hive, locate},
    model::{CliCard, Command, Provider},
};

pub fn load(place: &Place) -> Clis {
    Clis::load(&place.layout.providers(), &Hive::read_settings(&place.layout).unwrap_or_default().claude)
}

pub fn list(place: &Place, format: Format) -> Result<()> {
    let clis = load(place);
    clis.problems.iter().for_each(|problem| warn(&format!("Left out: {problem}")));
    let cards = clis.cards(locate::is_installed);
    if format.json {
        return print_json(&cards, true);
    }
    let row = |it: &CliCard| {
        let installed =
            if it.is_installed { "yes".to_owned() } else { format!("no: {}", it.install).trim_suffix(": ").to_owned() };
        [it.id.to_string(), it.name.clone(), it.tested.clone().unwrap_or("untested".to_owned()), installed]
    };
    print_table(["PROVIDER", "NAME", "TESTED", "INSTALLED"], cards.iter().map(row))?;
    say!("");
    for card in cards.iter().filter(|it| !it.shortfalls().is_empty()) {
        say!("{}: {}", card.name, card.shortfalls().join(" "));
    }
    Ok(())
}

pub fn switch(
    place: &Place,
    name: &str,
    provider: Provider,
    model: Option<String>,
    command: Vec<String>,
) -> Result<()> {
    let mut connection = Connection::require(place)?;
    let agent = connection.agent(name)?;
    connection.call(Command::Switch { agent: agent.clone(), provider: provider.clone(), model, command })?;
    say!(
        "{} runs {provider} as soon as it is at rest, with its memory, mail and worktree.",
        connection.office.agent_name(&agent)
    );
    Ok(())
}
