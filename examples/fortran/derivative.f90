! Differentiates a periodic field along its first dimension, and checks the result.
program derivative
  use, intrinsic :: iso_fortran_env, only: real64
  use wingbeat
  implicit none
  integer, parameter :: nx = 48, ny = 5
  real(real64), parameter :: step = 8*atan(1.0_real64)/nx
  real(real64) :: u(nx, ny), expected(nx, ny)
  complex(real64) :: bins(nx/2 + 1, ny)
  type(wingbeat_plan) :: forward, inverse
  integer :: i, j

  do concurrent(i=1:nx, j=1:ny)
    u(i, j) = sin(j*(i - 1)*step)
    expected(i, j) = j*cos(j*(i - 1)*step)
  end do

  call forward%create(wingbeat_problem(wingbeat_r2c, wingbeat_f64, [nx, ny], dims=[1]))
  call inverse%create(wingbeat_problem(wingbeat_c2r, wingbeat_f64, [nx, ny], dims=[1]))
  call forward%execute(u, bins)
  do i = 1, nx/2 + 1
    bins(i, :) = cmplx(0, i - 1, real64)*bins(i, :)
  end do
  call inverse%execute(bins, u)
  call forward%destroy()
  call inverse%destroy()

  print '(a, es8.1)', 'largest error: ', maxval(abs(u - expected))
  if (.not. all(abs(u - expected) < 1e-12_real64)) error stop 'the derivative is wrong'
end program
