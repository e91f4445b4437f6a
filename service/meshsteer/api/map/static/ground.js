// Positions as metres east and north of an origin.

export const radians = (degrees) => (degrees * Math.PI) / 180;

const EQUATOR_M = 6378137;
const ECCENTRICITY_SQUARED = 6.69437999014e-3;
// Further than this from the origin, north on the screen is visibly not north.
const FARTHEST_ORIGIN_M = 100_000;

function earthCentred({ lat_deg, lon_deg }) {
  const [lat, lon] = [radians(lat_deg), radians(lon_deg)];
  const normal = EQUATOR_M / Math.sqrt(1 - ECCENTRICITY_SQUARED * Math.sin(lat) ** 2);
  const fromAxis = normal * Math.cos(lat);
  return [fromAxis * Math.cos(lon), fromAxis * Math.sin(lon), normal * (1 - ECCENTRICITY_SQUARED) * Math.sin(lat)];
}

const distance = (a, b) => Math.hypot(...a.map((part, axis) => part - b[axis]));

/** The middlemost position, or the last origin while that is near it. Null for local coordinates. */
export function chooseOrigin(positions, last) {
  if (positions[0]?.lat_deg == null) return null;
  const points = positions.map(earthCentred);
  const mean = [0, 1, 2].map((axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length);
  const offsets = points.map((point) => distance(point, mean));
  const nearest = Math.min(...offsets);
  const stays = last && distance(earthCentred(last), mean) < nearest + FARTHEST_ORIGIN_M;
  return stays ? last : positions[offsets.indexOf(nearest)];
}

export function project(position, origin) {
  if (!origin) return { x: position.x_m, y: position.y_m };
  const centre = earthCentred(origin);
  const [dx, dy, dz] = earthCentred(position).map((part, axis) => part - centre[axis]);
  const [lat, lon] = [radians(origin.lat_deg), radians(origin.lon_deg)];
  const outward = Math.cos(lon) * dx + Math.sin(lon) * dy;
  return { x: Math.cos(lon) * dy - Math.sin(lon) * dx, y: Math.cos(lat) * dz - Math.sin(lat) * outward };
}
