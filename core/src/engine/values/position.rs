//! Places on the Earth, which a sorted set holds as geohashes in its scores.
//!
//! Trigonometry comes from `libm`, so that native and wasm builds agree to the last digit.

use std::f64::consts::PI;

/// In metres.
pub(crate) const EARTH_RADIUS: f64 = 6_372_797.560_856;
pub(crate) const RADIANS_PER_DEGREE: f64 = PI / 180.0;
/// How many times a score halves each axis.
pub(crate) const FINEST_LEVEL: u32 = 26;
const LONGITUDE_LIMIT: f64 = 180.0;
/// Where the Mercator map ends.
const LATITUDE_LIMIT: f64 = 85.051_128_78;

/// In degrees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Position {
    pub longitude: f64,
    pub latitude: f64,
}

/// One rectangle of a map that has been halved `level` times each way.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Cell {
    column: u32,
    row: u32,
    level: u32,
}

impl Position {
    pub(crate) fn is_on_map(self) -> bool {
        self.longitude.abs() <= LONGITUDE_LIMIT && self.latitude.abs() <= LATITUDE_LIMIT
    }

    /// The position that GEOPOS gives for a member with this score.
    pub fn from_score(score: f64) -> Self {
        // ZADD can store any score, and Redis then reads it as x86 does.
        let hash = match score {
            ..0.0 => score as i64 as u64,
            _ if score >= u64::MAX as f64 => 0,
            _ => score as u64,
        };
        let cell = Cell { column: even_bits(hash >> 1), row: even_bits(hash), level: FINEST_LEVEL };
        let (low, high) = cell.corners();
        Self {
            longitude: ((low.longitude + high.longitude) / 2.0).clamp(-LONGITUDE_LIMIT, LONGITUDE_LIMIT),
            latitude: ((low.latitude + high.latitude) / 2.0).clamp(-LATITUDE_LIMIT, LATITUDE_LIMIT),
        }
    }

    pub(crate) fn score(self) -> u64 {
        self.cell(FINEST_LEVEL).hash()
    }

    pub(crate) fn cell(self, level: u32) -> Cell {
        self.cell_on_map(level, LATITUDE_LIMIT)
    }

    fn cell_on_map(self, level: u32, latitude_limit: f64) -> Cell {
        let index =
            |degrees: f64, limit: f64| ((degrees + limit) / (2.0 * limit) * f64::from(1 << level)) as u32;
        Cell {
            column: index(self.longitude, LONGITUDE_LIMIT),
            row: index(self.latitude, latitude_limit),
            level,
        }
    }

    /// The standard geohash, whose map reaches the poles. A score has no bits for its eleventh letter.
    pub(crate) fn geohash(self) -> Vec<u8> {
        const LETTERS: &[u8; 32] = b"0123456789bcdefghjkmnpqrstuvwxyz";
        let hash = self.cell_on_map(FINEST_LEVEL, 90.0).hash();
        (1..=10)
            .map(|place| LETTERS[(hash >> (2 * FINEST_LEVEL - 5 * place) & 31) as usize])
            .chain(*b"0")
            .collect()
    }

    /// Metres along a great circle, by the haversine formula.
    pub(crate) fn distance_to(self, other: Self) -> f64 {
        let half_sine =
            |from: f64, to: f64| libm::sin((to * RADIANS_PER_DEGREE - from * RADIANS_PER_DEGREE) / 2.0);
        let cosine = |degrees: f64| libm::cos(degrees * RADIANS_PER_DEGREE);
        let east = half_sine(self.longitude, other.longitude);
        if east == 0.0 {
            return EARTH_RADIUS
                * (other.latitude * RADIANS_PER_DEGREE - self.latitude * RADIANS_PER_DEGREE).abs();
        }
        let north = half_sine(self.latitude, other.latitude);
        let haversine = north * north + cosine(self.latitude) * cosine(other.latitude) * east * east;
        2.0 * EARTH_RADIUS * libm::asin(haversine.sqrt().min(1.0))
    }
}

impl Cell {
    fn hash(self) -> u64 {
        spread_bits(self.column) << 1 | spread_bits(self.row)
    }

    /// The scores of the positions inside it.
    pub fn scores(self) -> std::ops::Range<f64> {
        let shift = 2 * (FINEST_LEVEL - self.level);
        (self.hash() << shift) as f64..((self.hash() + 1) << shift) as f64
    }

    /// South-west and north-east.
    pub fn corners(self) -> (Position, Position) {
        let degrees =
            |index: u32, limit: f64| -limit + f64::from(index) / f64::from(1 << self.level) * (2.0 * limit);
        let corner = |offset| Position {
            longitude: degrees(self.column.wrapping_add(offset), LONGITUDE_LIMIT),
            latitude: degrees(self.row.wrapping_add(offset), LATITUDE_LIMIT),
        };
        (corner(0), corner(1))
    }

    /// The map wraps round both ways.
    pub fn neighbour(self, east: i32, north: i32) -> Self {
        let moved =
            |index: u32, by| if by == 0 { index } else { index.wrapping_add_signed(by) % (1 << self.level) };
        Self { column: moved(self.column, east), row: moved(self.row, north), ..self }
    }
}

fn spread_bits(bits: u32) -> u64 {
    (0..32).fold(0, |spread, place| spread | u64::from(bits >> place & 1) << (2 * place))
}

fn even_bits(bits: u64) -> u32 {
    (0..32).fold(0, |even, place| even | ((bits >> (2 * place) & 1) as u32) << place)
}
