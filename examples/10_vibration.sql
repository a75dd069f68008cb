-- Band-energy features from raw vibration samples. Makes its own data.

-- A second at 4,096 Hz from each of 40 pumps. All of them hum at about 50 Hz, under some noise.
-- Every fourth has a worn bearing, which adds a faint whine near 1,300 Hz.
CREATE TABLE recordings AS
SELECT id, id % 4 = 0 AS is_worn,
       astype(sin(2 * pi() * (48 + id % 5) * seconds)
              + (id % 4 = 0)::int * 0.2 * sin(2 * pi() * (1280 + id) * seconds)
              + 0.3 * tensor_randn('{4096}', id), 'float32') AS samples
FROM generate_series(1, 40) id, LATERAL (SELECT tensor_arange(0, 4096) / 4096.0) AS clock(seconds);

-- Welch's method: cut frames that overlap by half, taper each one, and average their spectra.
-- A frame of 256 samples gives 129 bins, which are 16 Hz apart.
CREATE VIEW spectra AS
SELECT id, is_worn, reduce_mean(power_spectrum(frames(samples, 256, 128) * hann), 0) AS power
FROM recordings,
     LATERAL (SELECT astype(sin(pi() * tensor_arange(0, 256) / 256) ^ 2, 'float32')) AS taper(hann);

-- The features: the energy in each of eight bands of 256 Hz, in decibels.
CREATE VIEW band_energies AS
SELECT id, is_worn, 10 * log10(reduce_sum(frames(power, 16, 16), -1)) AS decibels FROM spectra;

-- The worn pumps stand out in band 5, from 1,280 to 1,536 Hz.
SELECT is_worn, around(avg(decibels), 1) AS decibels
FROM band_energies GROUP BY is_worn ORDER BY is_worn;

-- The samples themselves hardly tell the two kinds apart.
SELECT is_worn, round(avg(reduce_std(samples))::numeric, 2) AS loudness
FROM recordings GROUP BY is_worn ORDER BY is_worn;
