//! Which moment of the log each second of a timelapse shows. Busy stretches get the time, idle ones are squeezed, the
//! clock stands still for a beat at notable moments, and the end is left for the card.

use std::collections::HashMap;

use crate::model::{Notable, Survey, Timestamp};

const CARD_SECONDS: f64 = 3.0;
const BEAT_SECONDS: f64 = 1.2;
/// There is at most one beat in each stretch of this length.
const BEAT_EVERY: f64 = 3.5;
/// Of the running time. Idle hours are not cut out, so that night is seen to fall.
const MOST_IDLE: f64 = 0.08;
/// How much faster than a busy stretch an idle one passes, at least.
const IDLE_HASTE: f64 = 6.0;

pub struct Direction {
    /// Seconds of the film, each with the moment that it shows. Between two, time runs evenly.
    keys: Vec<(f64, Timestamp)>,
    pub beats: Vec<(Notable, Timestamp)>,
    /// When the end card comes.
    pub end: f64,
    /// Of the busy stretches, against real time.
    pub speed: f64,
}

impl Direction {
    pub fn new(survey: &Survey, seconds: f64) -> Self {
        let end = seconds - CARD_SECONDS.min(seconds * 0.2);
        let busy = survey.slots().filter(|(.., slot)| slot.events > 0);
        let (count, total) =
            (busy.clone().count() as f64, busy.clone().map(|(.., slot)| f64::from(slot.events).sqrt()).sum::<f64>());
        let idle =
            (total / count / IDLE_HASTE).min(total * MOST_IDLE / (survey.slots().count() as f64 - count).max(1.0));
        let mut sum = 0.0;
        let slots = survey.slots().map(|(_, until, slot)| {
            sum += if slot.events > 0 { f64::from(slot.events).sqrt() } else { idle };
            (sum, until, slot.mark)
        });
        let slots: Vec<_> = slots.collect();

        // In each stretch, the kind that has been shown least, as near its middle as there is one.
        let (stretches, mut shown, mut beats) = ((end / BEAT_EVERY).floor(), HashMap::new(), Vec::new());
        let place = |weight: f64| (weight / sum * stretches).min(stretches - 1e-9);
        for stretch in
            slots.chunk_by(|one, other| place(one.0).floor() == place(other.0).floor()).filter(|_| stretches > 0.0)
        {
            let marks =
                stretch.iter().filter_map(|(weight, _, mark)| Some(((place(*weight).fract() - 0.5).abs(), (*mark)?)));
            let best = marks.min_by_key(|(off, (kind, _))| {
                (shown.get(kind).copied(), std::cmp::Reverse(*kind), (off * 1e6) as u64)
            });
            beats.extend(best.map(|(_, mark)| mark).inspect(|(kind, _)| *shown.entry(*kind).or_insert(0) += 1));
        }

        let running = end - BEAT_SECONDS * beats.len() as f64;
        let (mut keys, mut held) = (vec![(0.0, survey.from)], 0.0);
        for (weight, until, mark) in slots {
            let second = weight / sum * running;
            if let Some((_, at)) = mark.filter(|mark| beats.contains(mark)) {
                keys.push((second + held, at));
                held += BEAT_SECONDS;
                keys.push((second + held, at));
            }
            keys.push((second + held, until));
        }
        let speed = busy.map(|(from, until, _)| until.duration_since(from).as_secs_f64()).sum::<f64>() / running;
        Self { keys, beats, end, speed }
    }

    pub fn time_at(&self, second: f64) -> Timestamp {
        let next = self.keys.partition_point(|(at, _)| *at <= second).max(1);
        let (since, from) = self.keys[next - 1];
        self.keys
            .get(next)
            .map_or(from, |&(until, to)| from + to.duration_since(from).mul_f64((second - since) / (until - since)))
    }

    pub fn span(&self) -> (Timestamp, Timestamp) {
        (self.time_at(0.0), self.time_at(f64::MAX))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn idle_hours_are_squeezed_and_each_kind_of_moment_gets_a_beat() {
        let at = |second: i64| Timestamp::from_second(second).unwrap();
        let mut survey = Survey::new(at(0));
        for second in (0..3600).chain(7 * 3600..8 * 3600) {
            let rare = [(900, Notable::Trip), (26_000, Notable::Approval)].into_iter().find(|it| it.0 == second);
            survey.add(at(second), rare.map(|it| it.1).or((second % 60 == 30).then_some(Notable::Landing)));
        }
        let direction = Direction::new(&survey, 30.0);
        let times: Vec<_> = (0..900).map(|frame| direction.time_at(f64::from(frame) / 30.0).as_second()).collect();
        assert!(times.is_sorted() && (times[0], times[899]) == (0, 8 * 3600 - 1));
        assert!((20..60).contains(&times.iter().filter(|it| (3600..7 * 3600).contains(*it)).count()));
        for beat in [900, 26_000] {
            assert!(times.iter().filter(|it| **it == beat).count() >= 35, "{:?}", direction.beats);
        }
        assert_eq!(direction.beats.len(), 7);
    }

    #[test]
    fn one_event_makes_a_film_of_one_moment() {
        let mut survey = Survey::new(Timestamp::UNIX_EPOCH);
        survey.add(Timestamp::UNIX_EPOCH, Some(Notable::Hire));
        for seconds in [1.0, 30.0] {
            assert_eq!(Direction::new(&survey, seconds).time_at(0.5), Timestamp::UNIX_EPOCH);
        }
    }
}
