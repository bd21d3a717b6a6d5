// The list of the screen's tiles that have a ray to trace.

const TILE = 8;
// The list is dispatched in rows, since a large screen has more tiles than one axis allows.
const TILES_A_ROW = 64;
