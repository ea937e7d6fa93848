//! The area of a search, and the cells of the map that cover it.

use crate::engine::values::position::{Cell, EARTH_RADIUS, FINEST_LEVEL, Position, RADIANS_PER_DEGREE};

/// The steps east and north to each cell, in the order in which Redis looks into them.
const NEIGHBOURS: [(i32, i32); 9] =
    [(0, 0), (0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1)];

#[derive(Clone, Copy)]
pub(super) enum Shape {
    Circle { radius: f64 },
    Box { width: f64, height: f64 },
}

pub(super) struct Area {
    pub centre: Position,
    pub shape: Shape,
    /// The metres in one unit of the shape.
    pub unit: f64,
}

impl Area {
    /// Metres from the centre, for a position that is inside.
    pub fn distance_to(&self, position: Position) -> Option<f64> {
        let distance = self.centre.distance_to(position);
        let is_inside = match self.shape {
            Shape::Circle { radius } => distance <= radius * self.unit,
            Shape::Box { width, height } => {
                let level_with_it = Position { latitude: position.latitude, ..self.centre };
                level_with_it.distance_to(self.centre) <= height * self.unit / 2.0
                    && position.distance_to(level_with_it) <= width * self.unit / 2.0
            }
        };
        is_inside.then_some(distance)
    }

    /// The centre's cell and those round it that the area may reach.
    pub fn cells(&self) -> Vec<Cell> {
        let (low, high) = self.bounds();
        let mut level = self.level();
        let corners = |east, north| self.centre.cell(level).neighbour(east, north).corners();
        let falls_short = corners(0, 1).1.latitude < high.latitude
            || corners(0, -1).0.latitude > low.latitude
            || corners(1, 0).1.longitude < high.longitude
            || corners(-1, 0).0.longitude > low.longitude;
        if falls_short && level > 1 {
            level -= 1;
        }
        let middle = self.centre.cell(level);
        let (own_low, own_high) = middle.corners();
        let is_needless = |&(east, north): &(i32, i32)| {
            (north < 0 && own_low.latitude < low.latitude)
                || (north > 0 && own_high.latitude > high.latitude)
                || (east < 0 && own_low.longitude < low.longitude)
                || (east > 0 && own_high.longitude > high.longitude)
        };
        let steps = NEIGHBOURS.into_iter().filter(|step| level < 2 || !is_needless(step));
        let mut cells: Vec<Cell> = steps.map(|(east, north)| middle.neighbour(east, north)).collect();
        // On a coarse map, opposite neighbours are one cell.
        cells.dedup();
        cells
    }

    /// South-west and north-east.
    fn bounds(&self) -> (Position, Position) {
        let (half_width, half_height) = match self.shape {
            Shape::Circle { radius } => (radius, radius),
            Shape::Box { width, height } => (width / 2.0, height / 2.0),
        };
        let Position { longitude, latitude } = self.centre;
        let north = self.unit * half_height / EARTH_RADIUS / RADIANS_PER_DEGREE;
        // A metre is most degrees wide on the side nearest the pole.
        let poleward = if latitude < 0.0 { latitude - north } else { latitude + north };
        let east = self.unit * half_width
            / EARTH_RADIUS
            / libm::cos(poleward * RADIANS_PER_DEGREE)
            / RADIANS_PER_DEGREE;
        (
            Position { longitude: longitude - east, latitude: latitude - north },
            Position { longitude: longitude + east, latitude: latitude + north },
        )
    }

    /// The level at which a cell is about as large as the area.
    fn level(&self) -> u32 {
        const HALF_EQUATOR: f64 = 20_037_726.37;
        let reach = self.unit
            * match self.shape {
                Shape::Circle { radius } => radius,
                Shape::Box { width, height } => {
                    (width / 2.0 * (width / 2.0) + height / 2.0 * (height / 2.0)).sqrt()
                }
            };
        let doublings = (0..32).take_while(|&times| reach * f64::from(1_u32 << times) < HALF_EQUATOR).count();
        let narrowing =
            [66.0, 80.0].iter().filter(|&&latitude| self.centre.latitude.abs() > latitude).count();
        (doublings.saturating_sub(1 + narrowing) as u32).clamp(1, FINEST_LEVEL)
    }
}
