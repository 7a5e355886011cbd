! A product that skips zero factors must not let the infinities behind them in. The second routine
! keeps its sizes in two variables, and its scratch array is private only if they agree.
module skipping
  implicit none
  real(8) :: line(0:99)
contains
  subroutine multiply(n, a, b, c)
    integer, intent(in) :: n
    real(8), intent(in) :: a(n, n), b(n, n)
    real(8), intent(inout) :: c(n, n)
    integer :: i, j, l
    do j = 1, n
      do l = 1, n
        if (b(l, j) /= 0) then
          do i = 1, n
            c(i, j) = c(i, j) + b(l, j) * a(i, l)
          end do
        end if
      end do
    end do
  end subroutine

  subroutine smooth(n, filled, used, a, c)
    integer, intent(in) :: n, filled, used
    real(8), intent(in) :: a(n, n)
    real(8), intent(inout) :: c(n, n)
    integer :: i, j
    do j = 1, n
      do i = 1, filled
        line(i) = a(i, j)
      end do
      do i = 2, used
        line(i) = line(i) + 0.5d0 * line(i - 1)
        c(i, j) = line(i)
      end do
    end do
  end subroutine
end module

program zero_factors
  use skipping
  implicit none
  integer, parameter :: most = 96
  integer, volatile :: n = most, used
  real(8) :: a(most, most), b(most, most), c(most, most)
  integer :: i
  a = reshape([(mod(i * 37, 101) / 101d0, i = 1, most * most)], [most, most])
  b = transpose(a) + 1
  c = 0
  line = 1
  do used = 80, 90, 10
    call smooth(n, n - 16, used, a, c)
    call show()
  end do
  call multiply(n, a, b, c)
  call show()
  a(:, 90) = huge(1d0)
  a(:, 90) = 2 * a(:, 90)
  b(90, :) = 0
  call multiply(n, a, b, c)
  call show()
contains
  subroutine show()
    print '(z16)', iparity(transfer(c, [0_8])), iparity(transfer(line, [0_8]))
  end subroutine
end program
