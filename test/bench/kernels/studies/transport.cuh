KERNEL soft_demapper(const float2 *R constellation, const float2 *R received,
                     const float2 *R gains, int carriers, float noise,
                     float *R ratios, int n) {
  constexpr int BITS = 6;
  int i = GLOBAL(x);
  if (i >= n)
    return;
  float2 gain = gains[i % carriers], sample = received[i];
  float power = gain.x * gain.x + gain.y * gain.y;
  float re = (sample.x * gain.x + sample.y * gain.y) / power;
  float im = (sample.y * gain.x - sample.x * gain.y) / power;
  float set[BITS], clear[BITS];
  for (int bit = 0; bit < BITS; bit++)
    set[bit] = clear[bit] = INFINITY;
  for (int label = 0; label < 1 << BITS; label++) {
    float2 point = constellation[label];
    float dx = re - point.x, dy = im - point.y, distance = dx * dx + dy * dy;
    for (int bit = 0; bit < BITS; bit++)
      if (label & 1 << bit)
        set[bit] = fminf(set[bit], distance);
      else
        clear[bit] = fminf(clear[bit], distance);
  }
  float confidence = power / noise;
  for (int bit = 0; bit < BITS; bit++)
    ratios[i * BITS + bit] = (set[bit] - clear[bit]) * confidence;
}

enum Verdict : uint8_t { DENY, ALLOW, INSPECT, FOREIGN, MALFORMED };

struct Subnet {
  uint32_t address, mask;
};

struct Rule {
  Subnet source, destination;
  uint16_t first_port, last_port;
  uint8_t protocol;
  Verdict verdict;
};

struct Descriptor {
  uint32_t offset, length;
};

DEVICE uint32_t big_16(const uint8_t *p) { return p[0] << 8 | p[1]; }
DEVICE uint32_t big_32(const uint8_t *p) {
  return big_16(p) << 16 | big_16(p + 2);
}

DEVICE Verdict judge(const uint8_t *R frame, int size, const Rule *R rules,
                     int count) {
  constexpr int IPV4 = 0x0800, VLAN = 0x8100, TCP = 6, UDP = 17;
  if (size < 14)
    return MALFORMED;
  int kind = big_16(frame + 12), start = 14;
  if (kind == VLAN) {
    if (size < 18)
      return MALFORMED;
    kind = big_16(frame + 16);
    start = 18;
  }
  if (kind != IPV4)
    return FOREIGN;
  if (size == start)
    return MALFORMED;
  const uint8_t *header = frame + start;
  int length = (header[0] & 15) * 4;
  if (start + length > size || header[0] >> 4 != 4 || length < 20)
    return MALFORMED;
  uint32_t sum = 0;
  for (int k = 0; k < length; k += 2)
    sum += big_16(header + k);
  if ((sum & 0xffff) + (sum >> 16) != 0xffff)
    return MALFORMED;
  uint32_t source = big_32(header + 12), destination = big_32(header + 16);
  int protocol = header[9], port = 0;
  if (protocol == TCP || protocol == UDP) {
    if (start + length + 4 > size)
      return MALFORMED;
    port = big_16(header + length + 2);
  }
  for (int k = 0; k < count; k++) {
    const Rule &rule = rules[k];
    if ((source & rule.source.mask) == rule.source.address &&
        (destination & rule.destination.mask) == rule.destination.address &&
        port >= rule.first_port && port <= rule.last_port &&
        (rule.protocol == 0 || rule.protocol == protocol))
      return rule.verdict;
  }
  return DENY;
}

KERNEL firewall(const uint8_t *R capture, const Descriptor *R frames,
                const Rule *R rules, int count, Verdict *R verdicts, int n) {
  int i = GLOBAL(x);
  if (i < n)
    verdicts[i] =
        judge(capture + frames[i].offset, frames[i].length, rules, count);
}

struct Galois {
  uint8_t logarithms[256], powers[512];
};

KERNEL erasure_code(const Galois *R galois, const uint8_t *R matrix,
                    const uint32_t *R data, int shards, int words,
                    uint32_t *R parity, int rows) {
  __shared__ uint8_t logarithms[256], powers[512];
  int rank = threadIdx.y * blockDim.x + threadIdx.x,
      size = blockDim.x * blockDim.y;
  for (int k = rank; k < 256; k += size)
    logarithms[k] = galois->logarithms[k];
  for (int k = rank; k < 512; k += size)
    powers[k] = galois->powers[k];
  __syncthreads();

  int word = GLOBAL(x), row = GLOBAL(y);
  if (word >= words || row >= rows)
    return;
  uint32_t sum = 0;
  for (int shard = 0; shard < shards; shard++) {
    uint32_t factor = matrix[row * shards + shard],
             bytes = data[shard * words + word];
    for (int k = 0; k < 32; k += 8) {
      uint32_t byte = bytes >> k & 255;
      if (factor && byte)
        sum ^= uint32_t(powers[logarithms[factor] + logarithms[byte]]) << k;
    }
  }
  parity[row * words + word] = sum;
}
