//! Radio, networks and storage.

use core::array;
use num_complex::Complex32;
use ptxforge::prelude::*;

// The log-likelihood ratio of each bit of a received symbol, from the nearest points of
// the constellation that have it set and clear.

const BITS: usize = 6;

#[kernel]
pub fn soft_demapper(
    constellation: &[Complex32; 1 << BITS],
    received: &[Complex32],
    gains: &[Complex32],
    noise: f32,
    ratios: Out<[f32; BITS]>,
) {
    let Some((i, ratios)) = ratios.element() else {
        return;
    };
    let gain = gains[i % gains.len()];
    let symbol = received[i] / gain;
    let (mut set, mut clear) = ([f32::INFINITY; BITS], [f32::INFINITY; BITS]);
    for (label, point) in constellation.iter().enumerate() {
        let distance = (symbol - point).norm_sqr();
        for bit in 0..BITS {
            if label & (1 << bit) != 0 {
                set[bit] = set[bit].min(distance);
            } else {
                clear[bit] = clear[bit].min(distance);
            }
        }
    }
    let confidence = gain.norm_sqr() / noise;
    *ratios = array::from_fn(|bit| (set[bit] - clear[bit]) * confidence);
}

// A firewall: the first rule that an Ethernet frame matches decides its fate.

const IPV4: u16 = 0x0800;
const VLAN: u16 = 0x8100;
const TCP: u8 = 6;
const UDP: u8 = 17;

#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Verdict {
    Deny,
    Allow,
    Inspect,
    Foreign,
    Malformed,
}

struct Flow {
    source: u32,
    destination: u32,
    protocol: u8,
    /// The destination's, or zero if the protocol has none.
    port: u16,
}

fn field<const N: usize>(bytes: &[u8], at: usize) -> Result<[u8; N], Verdict> {
    let rest = bytes.get(at..).and_then(<[u8]>::first_chunk);
    rest.copied().ok_or(Verdict::Malformed)
}

fn checksum_holds(header: &[u8]) -> bool {
    let sum: u32 = header
        .chunks_exact(2)
        .map(|pair| u32::from(u16::from_be_bytes([pair[0], pair[1]])))
        .sum();
    (sum & 0xffff) + (sum >> 16) == 0xffff
}

impl Flow {
    fn parse(frame: &[u8]) -> Result<Self, Verdict> {
        let (kind, start) = match u16::from_be_bytes(field(frame, 12)?) {
            VLAN => (u16::from_be_bytes(field(frame, 16)?), 18),
            kind => (kind, 14),
        };
        if kind != IPV4 {
            return Err(Verdict::Foreign);
        }
        let packet = &frame[start..];
        let [first] = field(packet, 0)?;
        let length = usize::from(first & 15) * 4;
        let (header, payload) = packet.split_at_checked(length).ok_or(Verdict::Malformed)?;
        if first >> 4 != 4 || length < 20 || !checksum_holds(header) {
            return Err(Verdict::Malformed);
        }
        let protocol = header[9];
        Ok(Self {
            source: u32::from_be_bytes(field(header, 12)?),
            destination: u32::from_be_bytes(field(header, 16)?),
            protocol,
            port: match protocol {
                TCP | UDP => u16::from_be_bytes(field(payload, 2)?),
                _ => 0,
            },
        })
    }
}

#[repr(C)]
pub struct Subnet {
    address: u32,
    mask: u32,
}

impl Subnet {
    fn contains(&self, address: u32) -> bool {
        address & self.mask == self.address
    }
}

#[repr(C)]
pub struct Rule {
    source: Subnet,
    destination: Subnet,
    first_port: u16,
    last_port: u16,
    /// Zero stands for any.
    protocol: u8,
    verdict: Verdict,
}

impl Rule {
    fn matches(&self, flow: &Flow) -> bool {
        self.source.contains(flow.source)
            && self.destination.contains(flow.destination)
            && (self.first_port..=self.last_port).contains(&flow.port)
            && (self.protocol == 0 || self.protocol == flow.protocol)
    }
}

#[repr(C)]
pub struct Descriptor {
    offset: u32,
    length: u32,
}

#[kernel]
pub fn firewall(capture: &[u8], frames: &[Descriptor], rules: &[Rule], verdicts: Out<Verdict>) {
    let Some((i, verdict)) = verdicts.element() else {
        return;
    };
    let Descriptor { offset, length } = frames[i];
    *verdict = match Flow::parse(&capture[offset as usize..][..length as usize]) {
        Ok(flow) => rules
            .iter()
            .find(|rule| rule.matches(&flow))
            .map_or(Verdict::Deny, |rule| rule.verdict),
        Err(verdict) => verdict,
    };
}

// The parity shards of a Reed-Solomon code. A thread makes one word of one shard.

/// The field of 256 elements.
#[repr(C)]
pub struct Galois {
    logarithms: [u8; 256],
    /// Long enough for the sum of two logarithms.
    powers: [u8; 512],
}

#[kernel]
pub fn erasure_code(
    galois: &Galois,
    matrix: &[u8],
    data: &[u32],
    shards: usize,
    words: usize,
    parity: OutGrid<u32>,
) {
    shared! {
        unsafe static LOGARITHMS: [u8; 256];
        unsafe static POWERS: [u8; 512];
    }
    for k in block::stride(LOGARITHMS.len()) {
        LOGARITHMS[k].set(galois.logarithms[k]);
    }
    for k in block::stride(POWERS.len()) {
        POWERS[k].set(galois.powers[k]);
    }
    sync_block();

    let Some(((word, row), parity)) = parity.element() else {
        return;
    };
    let logarithm = |a: u8| usize::from(LOGARITHMS[usize::from(a)].get());
    let multiply = |a: u8, b: u8| match (a, b) {
        (0, _) | (_, 0) => 0,
        _ => POWERS[logarithm(a) + logarithm(b)].get(),
    };
    let mut sum = 0;
    for (shard, &factor) in matrix[row * shards..][..shards].iter().enumerate() {
        let bytes = data[shard * words + word].to_le_bytes();
        sum ^= u32::from_le_bytes(bytes.map(|byte| multiply(factor, byte)));
    }
    *parity = sum;
}
