// How the transform that is asked for sits in the one that the butterflies do: as half of a
// spectrum, or in Bluestein's or Rader's convolution. The stages call `load`, `amend`, `convolve`
// and `store`.

#define HAS_ONE_AXIS (LENGTH_1 * LENGTH_2 == 1)
#define AMENDS (INPUT_EMBEDDING == half_spectrum && !HAS_ONE_AXIS)

// The element whose every index is negated.
INLINE Element twin_of(Element e) {
#define NEGATE(axis, length)                                                                  \
  e.base[axis] = e.step[axis] == 0 && e.base[axis] == 0 ? 0 : (index_t)length - e.base[axis]; \
  e.step[axis] = -e.step[axis];
  NEGATE(0, FULL_LENGTH) NEGATE(1, LENGTH_1) NEGATE(2, LENGTH_2)
  return e;
}

// Whether a bin of real data and its twin are both kept.
INLINE bool is_on_edge(Element e) {
  return is_at(e, 0) || (FULL_LENGTH % 2 == 0 && is_at(e, FULL_LENGTH / 2));
}

// exp(sign pi i n^2 / length). One that fits a tile has a table, and a long one is computed.
INLINE pair chirp_at(const Tile* tile, index_t base, index_t step) {
  if (CONVOLVES) return ((global const pair*)tile->sequence + base)[step];
  const ulong n = (count_t)(base + step);
  const ulong order = 2 * FULL_LENGTH;
  const ulong square =
      FULL_LENGTH >> 32 == 0 ? n * n : (n * (n >> 20) % order << 20) + n * (n & 0xfffff);
  const pair value = root((count_t)(square % order), (count_t)order, CHIRP_ANGLE);
  return FULL_SIGN < 0 ? value : conjugate(value);
}

// In Rader's algorithm, element 0 of each line waits here.
INLINE local pair* origin_of(const Tile* tile, Element e) {
  return tile->shared + ORIGINS_AT + e.line;
}

// The powers of the generator are followed by those of its inverse.
INLINE Element permuted(const Tile* tile, Element e, int first) {
  return moved_to(e, ((global const ushort*)tile->sequence + e.base[0])[first + e.step[0]]);
}

INLINE pair load(const Tile* tile, Element e) {
  if (INPUT_EMBEDDING == plain) return read_input(tile, e);
  if (INPUT_EMBEDDING == rader) {
    if (is_at(e, 0)) *origin_of(tile, e) = read_input(tile, moved_to(e, 0));
    return is_below(e, FULL_LENGTH - 1) ? read_input(tile, permuted(tile, e, 0)) : (pair)0;
  }
  e = on_full_axis(tile, e);
  if (INPUT_EMBEDDING == half_spectrum) {
    const bool kept = is_below(e, FULL_LENGTH / 2 + 1);
    const pair value = read_input(tile, kept ? e : twin_of(e));
    return (pair)(value.x, HAS_ONE_AXIS && is_on_edge(e) ? 0 : kept ? value.y : -value.y);
  }
  if (INPUT_EMBEDDING == chirp_filter) {
    const index_t n = e.base[0] + e.step[0];
    if (n >= FULL_OUTPUTS && FULL_PADDED - n >= FULL_INPUTS) return 0;
    return conjugate(chirp_at(tile, n < FULL_OUTPUTS ? n : (index_t)FULL_PADDED - n, 0));
  }
  if (!is_below(e, FULL_INPUTS)) return 0;
  pair value = read_input(tile, e);
  if (FULL_INPUTS < FULL_LENGTH) value = is_on_edge(e) ? (pair)(value.x, 0) : value * 2;
  const pair factor = chirp_at(tile, e.base[0], e.step[0]);
  return INPUT_FORMAT == format_real ? factor * value.x : times(factor, value);
}

// Twins that are both kept may disagree, and NumPy's inverse is that of their mean. Of those that
// are both computed, the real butterflies take it.
INLINE pair amend(const Tile* tile, Element e, pair value) {
  if (!is_on_edge(e) || e.twin_is_computed) return value;
  return (value + conjugate(read_input(tile, twin_of(e)))) * (real)0.5f;
}

// Multiplies a bin by the filter's.
INLINE pair convolve(const Tile* tile, Element e, pair bin) {
  const Element whole = on_full_axis(tile, e);
  const pair product = times(bin, (tile->filter + whole.base[0])[whole.step[0]]);
  if (INPUT_EMBEDDING != rader || !is_at(e, 0)) return product;
  const pair origin = *origin_of(tile, e);
  *origin_of(tile, e) = origin + bin;
  return origin + product;
}

INLINE void store(const Tile* tile, Element e, pair value) {
  if (OUTPUT_EMBEDDING == plain) {
    write_output(tile, e, value);
  } else if (OUTPUT_EMBEDDING == rader) {
    if (is_at(e, 0)) write_output(tile, moved_to(e, 0), *origin_of(tile, e));
    if (is_below(e, FULL_LENGTH - 1)) write_output(tile, permuted(tile, e, FULL_LENGTH - 1), value);
  } else if (OUTPUT_EMBEDDING == half_spectrum) {
    e = on_full_axis(tile, e);
    const bool kept = is_below(e, FULL_LENGTH / 2 + 1);
    if (HAS_ONE_AXIS && is_on_edge(e)) value.y = 0;
    if (kept) write_output(tile, e, value);
    if (!e.twin_is_computed && (!kept || (!HAS_ONE_AXIS && is_on_edge(e)))) {
      write_output(tile, twin_of(e), conjugate(value));
    }
  } else {
    e = on_full_axis(tile, e);
    if (!is_below(e, FULL_OUTPUTS)) return;
    value = times(value, chirp_at(tile, e.base[0], e.step[0]));
    if (FULL_OUTPUTS < FULL_LENGTH && is_on_edge(e)) value.y = 0;
    write_output(tile, e, value);
  }
}
