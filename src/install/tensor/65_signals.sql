-- Signals and images.

--- every step-th run of the given length along one axis, on a new last axis
CREATE FUNCTION frames(t tensor, length integer, step integer, axis integer DEFAULT -1)
    RETURNS tensor STRICT COST 20 FUSED(frames);
--- extends one axis at both ends by the mode edge, reflect or wrap
CREATE FUNCTION pad_with(t tensor, axis integer, before integer, after integer, mode text)
    RETURNS tensor STRICT COST 10 FUSED(pad_with);

--- convolution with a vector along one axis; the mode is full, same or valid
CREATE FUNCTION convolve(t tensor, kernel tensor, mode text DEFAULT 'full', axis integer DEFAULT -1)
    RETURNS tensor STRICT COST 100 FUSED(convolve);
--- a convolutional layer on an image, or on a batch of them
CREATE FUNCTION conv2d(x tensor, weight tensor, stride integer DEFAULT 1, padding integer DEFAULT 0)
    RETURNS tensor STRICT COST 1000 FUSED(conv2d);

--- the Fourier transform along one axis, from frequency 0 to half the sampling rate
CREATE FUNCTION rfft(t tensor, axis integer DEFAULT -1, OUT re tensor, OUT im tensor)
    STRICT COST 100 FUSED(rfft);
--- the signal of the given length that has this Fourier transform
CREATE FUNCTION irfft(re tensor, im tensor, length integer, axis integer DEFAULT -1) RETURNS tensor
    STRICT COST 100 FUSED(irfft);
--- the squared magnitudes of the Fourier transform along one axis
CREATE FUNCTION power_spectrum(t tensor, axis integer DEFAULT -1) RETURNS tensor
    STRICT COST 100 FUSED(power_spectrum);

--- linear interpolation at x between the points (xp, fp)
CREATE FUNCTION interp(x tensor, xp tensor, fp tensor) RETURNS tensor STRICT COST 50 FUSED(interp);
--- resamples the last axes to a shape; the method is linear, nearest, bilinear or bicubic
CREATE FUNCTION resize(t tensor, shape integer[], method text DEFAULT 'linear') RETURNS tensor
    STRICT COST 100 FUSED(resize);
