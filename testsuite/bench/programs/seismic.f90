! Acoustic waves in three dimensions: eighth order in space, second in time, single precision.
include 'bench.inc'

module waves
  implicit none
  type model
    integer :: n
    real :: c(0:4) = [-8.541667, 1.6, -0.2, 0.025397, -0.001786]
    real, allocatable :: speed2(:, :, :)
  end type
contains
  subroutine propagate(earth, now, other)
    type(model), intent(in) :: earth
    real, intent(in) :: now(-3:, -3:, -3:)
    real, intent(inout) :: other(-3:, -3:, -3:)
    real :: laplacian
    integer :: i, j, k, r
    do k = 1, earth%n
      do j = 1, earth%n
        do i = 1, earth%n
          laplacian = earth%c(0)*now(i, j, k)
          do r = 1, 4
            laplacian = laplacian + earth%c(r)*(now(i + r, j, k) + now(i - r, j, k) + now(i, j + r, k) &
                                                + now(i, j - r, k) + now(i, j, k + r) + now(i, j, k - r))
          end do
          other(i, j, k) = 2*now(i, j, k) - other(i, j, k) + earth%speed2(i, j, k)*laplacian
        end do
      end do
    end do
  end subroutine
end module

program seismic
  use bench
  use waves
  implicit none
  type(model) :: earth
  real(dp), allocatable :: noise(:, :, :)
  real, allocatable :: p(:, :, :), q(:, :, :)
  integer :: n, round
  n = argument(1)
  allocate (noise(n + 8, n + 8, n + 8))
  call randomise(noise)
  earth%n = n
  earth%speed2 = real(0.05 + 0.05*noise(1:n, 1:n, 1:n))
  p = real(noise)
  q = p
  call start_clock()
  do round = 1, argument(2)
    call propagate(earth, p, q)
    call propagate(earth, q, p)
  end do
  call stop_clock()
  call report(size(p), real(p, dp))
end program
