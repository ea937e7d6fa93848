//! GEOSEARCH, and its older forms.

use redstep_base::Order;

use super::super::prelude::*;
use super::area::{Area, Shape};
use super::{distance_reply, parse_position, parse_unit, position_of, position_reply};
use crate::engine::number::parse_double;
use crate::engine::values::SortedSet;
use crate::engine::values::position::Position;

const WORK_PER_MEMBER: usize = 32;

/// Where a command has its centre and shape.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// Among its options.
    Search,
    AroundPosition,
    AroundMember,
}

#[derive(Default)]
struct Request<'a> {
    /// A member of a missing key has no position.
    centre: Option<Position>,
    is_from_member: bool,
    /// With the metres in its unit.
    shape: Option<(Shape, f64)>,
    descending: Option<bool>,
    count: Option<usize>,
    any: bool,
    with_distance: bool,
    with_hash: bool,
    with_position: bool,
    destination: Option<&'a Bytes>,
    stores_distance: bool,
}

struct Found {
    member: Bytes,
    score: f64,
    /// In metres.
    distance: f64,
}

fn parse_length(args: &mut Args, name: &str) -> Result<f64> {
    parse_double(args.next()?).ok_or_else(|| format!("ERR need numeric {name}").into())
}

fn parse_circle(args: &mut Args) -> Result<(Shape, f64)> {
    match parse_length(args, "radius")? {
        ..0.0 => Err("ERR radius cannot be negative".into()),
        radius => Ok((Shape::Circle { radius }, parse_unit(args)?)),
    }
}

fn parse_box(args: &mut Args) -> Result<(Shape, f64)> {
    let (width, height) = (parse_length(args, "width")?, parse_length(args, "height")?);
    if width < 0.0 || height < 0.0 {
        return Err("ERR height or width cannot be negative".into());
    }
    Ok((Shape::Box { width, height }, parse_unit(args)?))
}

impl<'a> Request<'a> {
    fn parse(
        &mut self,
        ctx: &Context,
        mut args: Args<'a>,
        form: Form,
        set: Option<&SortedSet>,
    ) -> Result<()> {
        match form {
            Form::Search => {}
            // Redis does not even read the radius then.
            Form::AroundMember if set.is_none() => drop(args.take(3)?),
            Form::AroundMember => {
                self.centre_on_member(set, args.next()?)?;
                self.shape = Some(parse_circle(&mut args)?);
            }
            Form::AroundPosition => {
                self.centre = Some(parse_position(&mut args)?);
                self.shape = Some(parse_circle(&mut args)?);
            }
        }
        while !args.is_empty() {
            let is_known = self.parse_common_option(&mut args)?
                || match form {
                    Form::Search => self.parse_search_option(&mut args, set)?,
                    _ => ctx.command.writes() && self.parse_store_option(&mut args),
                };
            if !is_known {
                return Err(SYNTAX);
            }
        }
        self.check(ctx, form)
    }

    fn centre_on_member(&mut self, set: Option<&SortedSet>, member: &Bytes) -> Result<()> {
        (self.centre, self.is_from_member) = (position_of(set, member), true);
        if set.is_some() && self.centre.is_none() {
            return Err("ERR could not decode requested zset member".into());
        }
        Ok(())
    }

    fn parse_common_option(&mut self, args: &mut Args) -> Result<bool> {
        if args.eat("withdist") {
            self.with_distance = true;
        } else if args.eat("withhash") {
            self.with_hash = true;
        } else if args.eat("withcoord") {
            self.with_position = true;
        } else if args.eat("any") {
            self.any = true;
        } else if let Some(descending) = args.choose(&[("asc", false), ("desc", true)]) {
            self.descending = Some(descending);
        } else if args.eat_with("count", 1) {
            self.count =
                Some(Some(to_size(args.integer()?)).filter(|&n| n > 0).ok_or("ERR COUNT must be > 0")?);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// A centre or a shape may be repeated, but not given in the other way.
    fn parse_search_option(&mut self, args: &mut Args, set: Option<&SortedSet>) -> Result<bool> {
        if self.destination.is_some() && args.eat("storedist") {
            self.stores_distance = true;
        } else if (self.is_from_member || self.centre.is_none()) && args.eat_with("frommember", 1) {
            self.centre_on_member(set, args.next()?)?;
        } else if !self.is_from_member && args.eat_with("fromlonlat", 2) {
            self.centre = Some(parse_position(args)?);
        } else if !matches!(self.shape, Some((Shape::Box { .. }, _))) && args.eat_with("byradius", 2) {
            self.shape = Some(parse_circle(args)?);
        } else if !matches!(self.shape, Some((Shape::Circle { .. }, _))) && args.eat_with("bybox", 3) {
            self.shape = Some(parse_box(args)?);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn parse_store_option(&mut self, args: &mut Args<'a>) -> bool {
        let Some(stores_distance) = args.choose(&[("store", false), ("storedist", true)]) else {
            return false;
        };
        (self.destination, self.stores_distance) = (args.optional(), stores_distance);
        self.destination.is_some()
    }

    fn has_details(&self) -> bool {
        self.with_distance || self.with_hash || self.with_position
    }

    fn check(&self, ctx: &Context, form: Form) -> Result<()> {
        let is_search = form == Form::Search;
        let missing = |what| {
            Err(CommandError::quoting("ERR exactly one of {} can be specified for {}", &[what, &ctx.argv[0]]))
        };
        if self.destination.is_some() && self.has_details() {
            let subject = if is_search { "GEOSEARCHSTORE" } else { "STORE option in GEORADIUS" };
            Err(format!("ERR {subject} is not compatible with WITHDIST, WITHHASH and WITHCOORD options")
                .into())
        } else if is_search && self.centre.is_none() && !self.is_from_member {
            missing(b"FROMMEMBER or FROMLONLAT")
        } else if is_search && self.shape.is_none() {
            missing(b"BYRADIUS and BYBOX")
        } else if self.any && self.count.is_none() {
            Err("ERR the ANY argument requires COUNT argument".into())
        } else {
            Ok(())
        }
    }

    /// The members to give, and how many were looked at.
    fn find(&self, set: &SortedSet, area: &Area) -> (Vec<Found>, usize) {
        let rank = |bound: f64| set.count_before(&|_, score| score < bound);
        let candidates = area.cells().into_iter().flat_map(|cell| {
            let scores = cell.scores();
            set.at(rank(scores.start)..rank(scores.end))
        });
        let mut visited = 0;
        let inside = candidates.inspect(|_| visited += 1).filter_map(|(member, score)| {
            let distance = area.distance_to(Position::from_score(score))?;
            Some(Found { member: member.clone(), score, distance })
        });
        let count = self.count.unwrap_or(usize::MAX);
        let mut found: Vec<Found> = inside.take(if self.any { count } else { usize::MAX }).collect();
        // COUNT alone means the nearest ones.
        if let Some(descending) = self.descending.or((self.count.is_some() && !self.any).then_some(false)) {
            found.order_by(|one, other| {
                let order = one.distance.total_cmp(&other.distance);
                if descending { order.reverse() } else { order }
            });
        }
        found.truncate(count);
        (found, visited)
    }

    fn describe(&self, found: &Found, unit: f64) -> Reply {
        if !self.has_details() {
            return (&found.member).into();
        }
        let mut details = vec![(&found.member).into()];
        details.extend(self.with_distance.then(|| distance_reply(found.distance / unit)));
        details.extend(self.with_hash.then_some(Reply::Integer(found.score as i64)));
        details.extend(self.with_position.then(|| position_reply(Position::from_score(found.score))));
        Reply::Array(details)
    }
}

pub(super) fn search(ctx: &mut Context, mut args: Args, form: Form) -> Result<Reply> {
    let destination = if form == Form::Search && ctx.command.writes() { args.optional() } else { None };
    let set = ctx.get::<SortedSet>(args.next()?)?;
    let mut request = Request { destination, ..Request::default() };
    request.parse(ctx, args, form, set)?;
    let ((found, visited), unit) = match (set, request.centre, request.shape) {
        (Some(set), Some(centre), Some((shape, unit))) => {
            (request.find(set, &Area { centre, shape, unit }), unit)
        }
        _ => Default::default(),
    };
    ctx.charge(visited.saturating_mul(WORK_PER_MEMBER));
    let Some(destination) = request.destination else {
        return Ok(Reply::array(found.iter().map(|found| request.describe(found, unit))));
    };
    let count = found.len();
    let mut members = found.into_iter().map(|found| {
        (found.member, if request.stores_distance { found.distance / unit } else { found.score })
    });
    let event = if form == Form::Search { "geosearchstore" } else { "georadiusstore" };
    ctx.store(
        Class::SortedSet,
        event,
        destination,
        SortedSet::collect(&mut members, &ctx.settings()).into(),
    )?;
    Ok(count.into())
}
