! Jacobi iterations for Poisson's equation, in array syntax, with the largest change of the last.
include 'bench.inc'

module relaxation
  use bench, only: dp
  implicit none
contains
  subroutine iterate(u, next, source, sweeps, change)
    real(dp), intent(inout) :: u(0:, 0:), next(:, :)
    real(dp), intent(in) :: source(:, :)
    integer, intent(in) :: sweeps
    real(dp), intent(out) :: change
    integer :: n, m, sweep
    n = size(next, 1)
    m = size(next, 2)
    do sweep = 1, sweeps
      next = 0.25_dp*(u(0:n - 1, 1:m) + u(2:n + 1, 1:m) + u(1:n, 0:m - 1) + u(1:n, 2:m + 1) - source)
      if (sweep == sweeps) change = maxval(abs(next - u(1:n, 1:m)))
      u(1:n, 1:m) = next
    end do
  end subroutine
end module

program poisson
  use bench
  use relaxation
  implicit none
  real(dp), allocatable :: u(:, :), next(:, :), source(:, :)
  real(dp) :: change = 0
  integer :: n, sweeps, round
  n = argument(1)
  sweeps = argument(3)
  allocate (u(0:n + 1, 0:n + 1), source(n, n))
  call randomise(u)
  call randomise(source)
  next = source
  call start_clock()
  do round = 1, argument(2)
    call iterate(u, next, source, sweeps, change)
  end do
  call stop_clock()
  u(0, 0) = change
  call report(size(u), u)
end program
