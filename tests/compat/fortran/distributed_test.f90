! Runs on 3 ranks.
program distributed_test
  use, intrinsic :: iso_fortran_env, only: real32, real64
  use mpi
  use wingbeat
  use wingbeat_mpi
  implicit none
  integer, parameter :: n(3) = [6, 5, 7]
  type(wingbeat_problem) :: problem
  type(wingbeat_mpi_plan) :: plan
  integer :: rank, ranks, status

  call mpi_init(status)
  call mpi_comm_rank(mpi_comm_world, rank, status)
  call mpi_comm_size(mpi_comm_world, ranks, status)
  problem = wingbeat_problem(wingbeat_r2c, wingbeat_f64, n)
  call leaves_a_transposed_spectrum()
  call fails_on_every_rank()
  call plan%destroy()
  call mpi_finalize(status)

contains

  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (.not. holds) error stop what
  end subroutine

  subroutine leaves_a_transposed_spectrum()
    real(real64) :: x(n(1), n(2), n(3))
    complex(real64) :: whole(n(1)/2 + 1, n(2), n(3))
    complex(real64), allocatable :: bins(:, :, :)
    type(wingbeat_box) :: space, spectrum
    type(wingbeat_plan) :: serial
    integer :: i
    x = reshape([(sin(real(i*i, real64)), i=1, size(x))], n)
    call serial%create(problem)
    call serial%execute(x, whole)
    call serial%destroy()

    call wingbeat_transposed_boxes(problem, rank, ranks, space, spectrum)
    call expect(all(spectrum%order == [1, 3, 2]), 'the order of the spectrum')
    call plan%create(problem, space, spectrum, mpi_comm_world, &
                     wingbeat_mpi_options(exchange=wingbeat_mpi_alltoallw))
    call expect(index(plan%explain(), 'alltoallw') > 0, plan%explain())
    allocate (bins(size(whole, 1), n(3), spectrum%lower(2):spectrum%upper(2)))
    call plan%execute(x(:, :, space%lower(3):space%upper(3)), bins)
    do i = lbound(bins, 3), ubound(bins, 3)
      call expect(all(abs(bins(:, :, i) - whole(:, i, :)) < 1e-13_real64), 'the spectrum')
    end do
  end subroutine

  subroutine fails_on_every_rank()
    real(real64) :: x(product(n))
    complex(real64) :: bins(product(n))
    complex(real32) :: single(product(n))
    type(wingbeat_box) :: slab, gathered
    character(300) :: message
    x = 1
    slab = wingbeat_grid_box(problem%shape, wingbeat_slab_grid(problem%shape, 1, ranks), rank)
    call expect(all(slab%upper == [2*rank + 2, 5, 7]), 'the slab')
    if (rank == 0) gathered = wingbeat_box([1, 1, 1], [4, 5])
    call plan%create(problem, slab, gathered, mpi_comm_world, stat=status, errmsg=message)
    call expect(status == wingbeat_invalid_argument .and. index(message, 'box') > 0, message)

    if (rank == 0) gathered = wingbeat_box([1, 1, 1], problem%output_shape())
    call plan%create(problem, slab, gathered, mpi_comm_world)
    if (rank == 1) call plan%execute(real(x, real32), single, status)
    if (rank /= 1) call plan%execute(x, bins, status)
    call expect(status == wingbeat_invalid_argument, 'a wrong type on one rank')
    call plan%execute(x, bins(:plan%output_size()))
    if (rank == 0) call expect(abs(bins(1) - product(n)) < 1e-12_real64, 'the sum')
  end subroutine

end program
