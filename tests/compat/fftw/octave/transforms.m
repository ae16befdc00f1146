% Prints a line for each of many transforms: a name, and then the result.
function transforms ()
  rand ("state", 1);
  fftw ("threads", 2);
  for type = {"double", "single"}
    for shape = {[8, 1], [1, 1000], [1009, 1], [30, 17], [6, 5, 8], [3, 4, 5, 6], [256, 240]}
      x = rand (shape{1}, type{1}) - 0.5;
      z = complex (x, rand (shape{1}, type{1}) - 0.5);
      for call = {@fft, @ifft, @fft2, @ifft2, @fftn, @ifftn, @(a) fft(a, 21, 2)}
        name = [type{1}, ":", strrep([func2str(call{1}), mat2str(shape{1})], " ", "_")];
        show ([name, ":real"], call{1} (x));
        show ([name, ":complex"], call{1} (z));
      end
    end
  end
end

function show (name, y)
  y = y(1:ceil (numel (y) / 1009):end);
  printf ("%s%s\n", name, sprintf (" %.17g", real (y), imag (y)));
end
